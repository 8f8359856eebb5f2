if(NOT TARGET signalbox::server)
  return()
endif()

add_executable(signalbox-mounted-server mounted_server.cpp)
signalbox_target(signalbox-mounted-server)
target_compile_definitions(signalbox-mounted-server
  PRIVATE SIGNALBOX_MODELS="${PROJECT_SOURCE_DIR}/samples/models")
target_link_libraries(signalbox-mounted-server PRIVATE signalbox::server)
