find_package(CLI11 CONFIG REQUIRED GLOBAL)

add_executable(signalbox-cli main.cpp check.cpp)
signalbox_target(signalbox-cli)
set_target_properties(signalbox-cli PROPERTIES OUTPUT_NAME signalbox)
set_source_files_properties(main.cpp
  PROPERTIES COMPILE_DEFINITIONS SIGNALBOX_VERSION="${PROJECT_VERSION}")
target_include_directories(signalbox-cli PRIVATE .)
# CLI11 is slow to optimise. At -O0, the linker would prefer these files' copies of inline functions
# to the engine's.
target_compile_options(signalbox-cli PRIVATE -O1)
target_link_libraries(signalbox-cli
  PRIVATE signalbox::signalbox CLI11::CLI11 fmt::fmt signalbox_allocator)
if(SIGNALBOX_INSTALL)
  install(TARGETS signalbox-cli)
endif()

# signalbox_subcommands(<file> <library>...) adds an add-on's subcommands to the program.
function(signalbox_subcommands source)
  target_sources(signalbox-cli PRIVATE ${source})
  target_link_libraries(signalbox-cli PRIVATE ${ARGN})
endfunction()
