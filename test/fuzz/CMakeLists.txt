option(SIGNALBOX_FUZZ "Build the fuzzers, as scripts/fuzz does" OFF)

add_library(fuzz_targets STATIC
  expressions.cpp markup.cpp models.cpp schedules.cpp snapshots.cpp walk.cpp)
signalbox_target(fuzz_targets)
target_link_libraries(fuzz_targets PUBLIC signalbox_persistence)
target_compile_definitions(fuzz_targets PUBLIC PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")

if(SIGNALBOX_FUZZ)
  # Parsing these again for each file would double the time of this build.
  target_precompile_headers(signalbox_model PRIVATE <signalbox/value.hpp> <fmt/format.h>
    <boost/unordered/unordered_flat_map.hpp> <algorithm> <functional> <map>)
  foreach(name juel feel times cron models snapshots)
    add_executable(${name}-fuzz entry.cpp)
    signalbox_target(${name}-fuzz)
    target_link_libraries(${name}-fuzz PRIVATE fuzz_targets)
    target_link_options(${name}-fuzz PRIVATE -fsanitize=fuzzer)
    target_compile_definitions(${name}-fuzz PRIVATE
      FUZZ_TARGET=${name} CORPUS="${PROJECT_BINARY_DIR}/corpus/${name}")
  endforeach()
else()
  target_compile_options(fuzz_targets PRIVATE -O0)
  signalbox_test(findings SOURCES findings_test.cpp LINK fuzz_targets)
  # Built only so that it keeps compiling.
  add_library(fuzz_entry OBJECT entry.cpp)
  signalbox_target(fuzz_entry)
  target_link_libraries(fuzz_entry PRIVATE fuzz_targets)
  target_compile_definitions(fuzz_entry PRIVATE FUZZ_TARGET=juel CORPUS="corpus")
endif()
