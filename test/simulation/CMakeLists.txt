if(NOT TARGET signalbox::simulation)
  return()
endif()

signalbox_test(simulation SOURCES files_test.cpp steering_test.cpp world_test.cpp
  LINK signalbox::simulation signalbox::scenario)
add_dependencies(simulation-test signalbox-cli)
target_compile_definitions(simulation-test PRIVATE
  SIGNALBOX_PROGRAM="$<TARGET_FILE:signalbox-cli>" SIGNALBOX_SOURCE="${PROJECT_SOURCE_DIR}")
