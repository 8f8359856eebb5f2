find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS unit_test_framework)

add_library(signalbox_test_main OBJECT main.cpp)
signalbox_target(signalbox_test_main)
target_link_libraries(signalbox_test_main PUBLIC Boost::unit_test_framework)

# signalbox_test(<name> SOURCES <file>... LINK <target>...) builds and registers <name>-test.
function(signalbox_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name}-test ${arg_SOURCES})
  signalbox_target(${name}-test)
  target_link_libraries(${name}-test PRIVATE signalbox_test_main ${arg_LINK})
  # Tests are slow to compile and quick to run.
  target_compile_options(${name}-test PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}-test)
endfunction()

signalbox_add_folders(model/*/CMakeLists.txt)
