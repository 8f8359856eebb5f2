target_sources(signalbox_model PRIVATE dispatch.cpp state.cpp step.cpp step_limits.cpp)
