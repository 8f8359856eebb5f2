target_sources(signalbox_model PRIVATE dispatch.cpp state.cpp steering.cpp step.cpp step_limits.cpp)
