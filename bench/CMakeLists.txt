if(NOT TARGET signalbox::scenario)
  return()
endif()

find_package(CLI11 CONFIG REQUIRED)

add_library(signalbox_bench OBJECT
  driver.cpp floor.cpp heap.cpp limits.cpp main.cpp scales.cpp wide.cpp workloads.cpp)
signalbox_target(signalbox_bench)
target_compile_definitions(signalbox_bench
  PRIVATE SIGNALBOX_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/models")
target_link_libraries(signalbox_bench PRIVATE signalbox::signalbox signalbox::scenario
  CLI11::CLI11 fmt::fmt signalbox_dependency::caf signalbox_dependency::lmdb ${CMAKE_DL_LIBS})

# Most hosts have glibc's allocator, so the same objects are also linked with that.
foreach(program signalbox-bench signalbox-bench-glibc)
  add_executable(${program})
  signalbox_target(${program})
  target_link_libraries(${program} PRIVATE signalbox_bench)
endforeach()
target_link_libraries(signalbox-bench PRIVATE signalbox_allocator)

# Each run checks its own outcome. These are too short to say anything about speed.
set(tiny --seconds 0.02 --standing 50 --repeats 1)
add_test(NAME bench-async COMMAND signalbox-bench ${tiny} --in-flight 16)
add_test(NAME bench-blocking COMMAND signalbox-bench ${tiny} --threads 4 --random --history instances --json)
add_test(NAME bench-scale COMMAND signalbox-bench scale --shrink 100 --repeats 1)
add_test(NAME bench-limits COMMAND signalbox-bench limits --shrink 1000 --repeats 1 --in-flight 16)
add_test(NAME bench-wide COMMAND signalbox-bench-glibc wide --shrink 500)

signalbox_spawns_without_arguments(floor.cpp)

signalbox_add_folders()
