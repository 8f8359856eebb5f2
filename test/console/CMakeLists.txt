if(NOT TARGET signalbox::server)
  return()
endif()

# Needs Node and Chromium, so scripts/test leaves it out. The stories are in addons/console/test.
add_test(NAME console COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" $<TARGET_FILE:signalbox-cli>)
set_tests_properties(console PROPERTIES LABELS console)
