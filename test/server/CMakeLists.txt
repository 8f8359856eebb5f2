if(NOT TARGET signalbox::server)
  return()
endif()

signalbox_test(server SOURCES client.cpp contract.cpp safety.cpp stories.cpp
  LINK signalbox::server fmt::fmt)
target_compile_definitions(server-test PRIVATE SIGNALBOX_SOURCE="${PROJECT_SOURCE_DIR}")

add_test(NAME server-program COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/program.py")
foreach(client javascript python)
  add_test(NAME server-${client}-client COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/clients/run" ${client})
  set_tests_properties(server-${client}-client PROPERTIES LABELS clients)
endforeach()
set_tests_properties(server-program server-javascript-client server-python-client
  PROPERTIES ENVIRONMENT SIGNALBOX=$<TARGET_FILE:signalbox-cli>)
set_property(TEST server-program
  APPEND PROPERTY ENVIRONMENT SAMPLE=$<TARGET_FILE:signalbox-mounted-server>)
