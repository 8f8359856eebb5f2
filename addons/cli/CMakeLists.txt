find_package(CLI11 CONFIG REQUIRED)

add_executable(signalbox-cli main.cpp)
signalbox_target(signalbox-cli)
set_target_properties(signalbox-cli PROPERTIES OUTPUT_NAME signalbox)
target_compile_definitions(signalbox-cli PRIVATE SIGNALBOX_VERSION="${PROJECT_VERSION}")
target_link_libraries(signalbox-cli
  PRIVATE signalbox::scenario signalbox::signalbox CLI11::CLI11 fmt::fmt signalbox_allocator)
install(TARGETS signalbox-cli)
