if(NOT TARGET signalbox::server)
  return()
endif()

add_executable(signalbox-bench-server main.cpp)
signalbox_target(signalbox-bench-server)
target_compile_definitions(signalbox-bench-server
  PRIVATE SIGNALBOX_MODELS="${PROJECT_SOURCE_DIR}/bench/models")
target_compile_options(signalbox-bench-server PRIVATE -O1)
target_link_libraries(signalbox-bench-server
  PRIVATE signalbox::server signalbox::scenario CLI11::CLI11 fmt::fmt signalbox_allocator)

# It checks its own outcome. This is too short to say anything about speed.
add_test(NAME bench-server
  COMMAND signalbox-bench-server --seconds 0.05 --standing 100 --repeats 1 --connections 4)
