add_executable(signalbox-churn main.cpp)
signalbox_target(signalbox-churn)
target_compile_definitions(signalbox-churn PRIVATE SIGNALBOX_MODELS="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(signalbox-churn PRIVATE signalbox::signalbox signalbox::scenario fmt::fmt)
