if(NOT TARGET signalbox::scenario)
  return()
endif()

find_package(CLI11 CONFIG REQUIRED)

add_executable(signalbox-bench driver.cpp floor.cpp main.cpp scales.cpp workloads.cpp)
signalbox_target(signalbox-bench)
target_compile_definitions(signalbox-bench
  PRIVATE SIGNALBOX_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/models")
target_link_libraries(signalbox-bench PRIVATE signalbox::signalbox signalbox::scenario
  CLI11::CLI11 fmt::fmt signalbox_dependency::caf signalbox_dependency::lmdb)

# Each run checks its own outcome. These are too short to say anything about speed.
set(tiny --seconds 0.02 --standing 50 --repeats 1)
add_test(NAME bench-async COMMAND signalbox-bench ${tiny} --in-flight 16)
add_test(NAME bench-blocking COMMAND signalbox-bench ${tiny} --threads 4 --random --history instances --json)
add_test(NAME bench-scale COMMAND signalbox-bench scale --shrink 100 --repeats 1)
