target_sources(signalbox_model PRIVATE
  agenda.cpp case_plan.cpp census.cpp completion.cpp ending.cpp hook_reader.cpp item_reader.cpp
  lifecycle.cpp linker.cpp migration.cpp reader.cpp repetition.cpp roster.cpp sentries.cpp
  sentry_reader.cpp work.cpp)
