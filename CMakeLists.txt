cmake_minimum_required(VERSION 3.25)
project(signalbox VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "An embeddable, durable BPMN and CMMN engine")

option(SIGNALBOX_BUILD_ADDONS "Build the signalbox program" ${PROJECT_IS_TOP_LEVEL})
option(SIGNALBOX_INSTALL "Install the library and its CMake package" ${PROJECT_IS_TOP_LEVEL})
option(SIGNALBOX_BUILD_TESTS "Build the tests, samples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

function(signalbox_add folder)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
  endif()
endfunction()

add_subdirectory(model)
add_subdirectory(persistence)
signalbox_add(actors)
if(TARGET signalbox_actors AND NOT TARGET signalbox::signalbox)
  add_library(signalbox::signalbox ALIAS signalbox_actors)
endif()

if(SIGNALBOX_BUILD_TESTS)
  enable_testing()
endif()

if(SIGNALBOX_BUILD_ADDONS)
  signalbox_add(addons)
endif()

if(SIGNALBOX_BUILD_TESTS)
  signalbox_add(samples)
  signalbox_add(bench)
  add_subdirectory(test)
endif()

if(SIGNALBOX_INSTALL AND TARGET signalbox_actors)
  include(cmake/install.cmake)
endif()
