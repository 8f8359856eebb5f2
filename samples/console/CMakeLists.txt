if(NOT TARGET signalbox::server)
  return()
endif()

add_executable(signalbox-console-demo main.cpp traffic.cpp)
signalbox_target(signalbox-console-demo)
target_compile_definitions(signalbox-console-demo
  PRIVATE SIGNALBOX_MODELS="${PROJECT_SOURCE_DIR}/samples/models")
target_link_libraries(signalbox-console-demo
  PRIVATE signalbox::signalbox signalbox::server signalbox::scenario)
