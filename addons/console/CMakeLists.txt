# Embeds dist/, which scripts/build-console makes; without it, a page that says so.
file(GLOB_RECURSE files CONFIGURE_DEPENDS dist/*)
set(folder "${CMAKE_CURRENT_SOURCE_DIR}/dist")
if(NOT files)
  set(folder "${CMAKE_CURRENT_SOURCE_DIR}/unbuilt")
  set(files "${folder}/index.html")
endif()

add_custom_command(OUTPUT console_files.inc
  COMMAND ${CMAKE_COMMAND} "-Dfolder=${folder}" -Doutput=console_files.inc
    -P "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake"
  DEPENDS embed.cmake ${files}
  COMMENT "Embedding the console"
  VERBATIM)

add_library(signalbox_console OBJECT console.cpp console_files.inc)
signalbox_target(signalbox_console)
set_target_properties(signalbox_console PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(signalbox_console PRIVATE -Wno-overlength-strings)
target_include_directories(signalbox_console PUBLIC include PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
