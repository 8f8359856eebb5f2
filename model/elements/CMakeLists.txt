target_sources(signalbox_model PRIVATE
  call.cpp event.cpp job.cpp mapping.cpp reporter.cpp scope_context.cpp timer.cpp user_task.cpp)
