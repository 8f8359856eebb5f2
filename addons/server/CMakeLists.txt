find_package(OpenSSL QUIET)
find_package(boost_url 1.81 CONFIG QUIET)
if(NOT OpenSSL_FOUND OR NOT boost_url_FOUND)
  message(STATUS "The server is left out: it needs OpenSSL and Boost.URL")
  return()
endif()

# Reading their headers takes longer than compiling the files, so the library compiles each group as
# one. The second target compiles them apart, and gives editors and linters their flags.
signalbox_addon(server)
set_target_properties(signalbox_server PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
add_library(signalbox_server_apart OBJECT EXCLUDE_FROM_ALL)
signalbox_target(signalbox_server_apart)
target_include_directories(signalbox_server_apart PRIVATE include .)
target_link_libraries(signalbox_server_apart PRIVATE signalbox::signalbox fmt::fmt)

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
  target_compile_definitions(${target} PRIVATE SIGNALBOX_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${target}
    PRIVATE "$<BUILD_INTERFACE:signalbox_console>" Boost::url OpenSSL::SSL)
endforeach()
# A request's time goes mostly to the kernel and the engine, and -O2 is slow to compile.
target_compile_options(signalbox_server PRIVATE -O1)

signalbox_install_addon(server LIBS -lboost_url -lssl -lcrypto -lfmt
  DEBIAN libboost-url${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev libssl-dev)
if(SIGNALBOX_INSTALL)
  install(FILES openapi.json TYPE DOC)
endif()

signalbox_subcommands(command.cpp signalbox::server)
target_include_directories(signalbox-cli PRIVATE .)
