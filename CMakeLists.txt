cmake_minimum_required(VERSION 3.25)
project(signalbox VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "An embeddable, durable BPMN and CMMN engine")

option(SIGNALBOX_BUILD_ADDONS "Build the signalbox program" ${PROJECT_IS_TOP_LEVEL})
option(SIGNALBOX_INSTALL "Install the library and its CMake package" ${PROJECT_IS_TOP_LEVEL})
option(SIGNALBOX_BUILD_TESTS "Build the tests, samples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(model)
add_subdirectory(persistence)
add_subdirectory(actors)
add_library(signalbox::signalbox ALIAS signalbox_actors)

if(SIGNALBOX_BUILD_TESTS)
  enable_testing()
endif()

if(SIGNALBOX_BUILD_ADDONS)
  add_subdirectory(addons)
endif()

if(SIGNALBOX_BUILD_TESTS)
  add_subdirectory(samples)
  add_subdirectory(bench)
  add_subdirectory(test)
endif()

if(SIGNALBOX_INSTALL)
  include(cmake/install.cmake)
endif()
