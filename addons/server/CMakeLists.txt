find_package(OpenSSL QUIET)
find_package(boost_url 1.81 CONFIG QUIET)
if(NOT OpenSSL_FOUND OR NOT boost_url_FOUND)
  message(STATUS "The server is left out: it needs OpenSSL and Boost.URL")
  return()
endif()

# Reading their headers takes longer than compiling the files, so the library compiles each group as
# one. The second target compiles them apart, and gives editors and linters their flags.
add_library(signalbox_server STATIC)
add_library(signalbox_server_apart OBJECT EXCLUDE_FROM_ALL)
add_library(signalbox::server ALIAS signalbox_server)
set_target_properties(signalbox_server PROPERTIES
  EXPORT_NAME server POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

function(server_sources group)
  target_sources(signalbox_server PRIVATE ${ARGN})
  target_sources(signalbox_server_apart PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
endfunction()

server_sources(http http/connection.cpp http/listener.cpp http/multipart.cpp http/wire.cpp)
server_sources(site guard.cpp metrics_text.cpp pages.cpp server.cpp text.cpp)
server_sources(routing routing/call.cpp routing/encoding.cpp routing/filter.cpp routing/input.cpp
  routing/listing.cpp routing/openapi.cpp routing/route.cpp
  camunda/instance_filters.cpp camunda/typed_value.cpp)
server_sources(own own/correlation.cpp own/instances.cpp own/models.cpp)
server_sources(camunda camunda/correlation.cpp camunda/definitions.cpp camunda/deployments.cpp
  camunda/external_tasks.cpp camunda/incidents.cpp camunda/instances.cpp camunda/positions.cpp
  camunda/tasks.cpp camunda/variables.cpp)

foreach(target signalbox_server signalbox_server_apart)
  signalbox_target(${target})
  target_compile_definitions(${target} PRIVATE SIGNALBOX_VERSION="${PROJECT_VERSION}")
  target_include_directories(${target}
    PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" PRIVATE .)
  target_link_libraries(${target}
    PUBLIC signalbox::signalbox PRIVATE signalbox_console Boost::url OpenSSL::SSL fmt::fmt)
endforeach()
# A request's time goes mostly to the kernel and the engine, and -O2 is slow to compile.
target_compile_options(signalbox_server PRIVATE -O1 -fno-semantic-interposition)

include(GNUInstallDirs)
install(TARGETS signalbox_server signalbox_console EXPORT signalbox-targets
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES openapi.json TYPE DOC)

signalbox_subcommands(command.cpp signalbox::server)
target_include_directories(signalbox-cli PRIVATE .)
