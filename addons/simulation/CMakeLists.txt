# The report's page is put together here and compiled in, so that building needs no Node.
function(signalbox_read_report variable)
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/report/")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  foreach(file IN LISTS ARGN)
    file(READ "${file}" text)
    string(APPEND all "${text}")
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

signalbox_read_report(report_style style.css)
signalbox_read_report(report_script
  dom.js format.js layout.js diagram.js charts.js overview.js details.js page.js)
configure_file(report/page.hpp.in page/report_page.hpp @ONLY)

signalbox_addon(simulation
  bounds.cpp branching.cpp bundle.cpp cases.cpp chance.cpp defaults.cpp doubts.cpp field.cpp
  figures.cpp json_text.cpp logs.cpp members.cpp observer.cpp outline.cpp parameter_file.cpp plan.cpp
  post.cpp references.cpp replication.cpp report.cpp simulate.cpp summary.cpp timeline.cpp
  workforce.cpp)
target_include_directories(signalbox_simulation PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/page")
target_link_libraries(signalbox_simulation PRIVATE pugixml::pugixml)
# The same seed gives the same figures on processors with and without fused multiply-add.
target_compile_options(signalbox_simulation PRIVATE -ffp-contract=off)
# These run once, and are slow to optimise.
set_source_files_properties(
  bounds.cpp bundle.cpp defaults.cpp doubts.cpp field.cpp figures.cpp json_text.cpp members.cpp
  outline.cpp parameter_file.cpp plan.cpp references.cpp report.cpp simulate.cpp summary.cpp
  timeline.cpp
  PROPERTIES COMPILE_OPTIONS -O1)

signalbox_install_addon(simulation LIBS -lfmt -lpugixml)
signalbox_subcommands(command.cpp signalbox::simulation)
