if(NOT TARGET signalbox-cli)
  return()
endif()

signalbox_test(addons SOURCES program_test.cpp LINK signalbox::scenario signalbox::signalbox)
add_dependencies(addons-test signalbox-cli)
target_compile_definitions(addons-test PRIVATE
  SIGNALBOX_PROGRAM="$<TARGET_FILE:signalbox-cli>"
  SIGNALBOX_MODELS="${PROJECT_SOURCE_DIR}/samples/models")
