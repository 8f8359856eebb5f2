add_library(signalbox_test_answers STATIC answers.cpp)
signalbox_target(signalbox_test_answers)
target_compile_options(signalbox_test_answers PRIVATE -O0)
target_link_libraries(signalbox_test_answers PUBLIC signalbox_test_disk)

add_executable(make-fixture make_fixture.cpp)
signalbox_target(make-fixture)
target_compile_options(make-fixture PRIVATE -O0)
target_link_libraries(make-fixture PRIVATE signalbox_test_answers)

set(archive "${CMAKE_CURRENT_SOURCE_DIR}/format-1.tar.xz")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${archive}")
file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${CMAKE_CURRENT_BINARY_DIR}")

set(sources format_test.cpp)
if(TARGET signalbox-cli)
  list(APPEND sources program_test.cpp)
endif()
signalbox_test(format SOURCES ${sources} LINK signalbox_test_answers)
target_compile_definitions(format-test PRIVATE
  SIGNALBOX_FIXTURE="${CMAKE_CURRENT_BINARY_DIR}/format-1.store"
  SIGNALBOX_ANSWERS="${CMAKE_CURRENT_SOURCE_DIR}/format-1.answers")
if(TARGET signalbox-cli)
  add_dependencies(format-test signalbox-cli)
  target_compile_definitions(format-test PRIVATE SIGNALBOX_PROGRAM="$<TARGET_FILE:signalbox-cli>")
endif()
