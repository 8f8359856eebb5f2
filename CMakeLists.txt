cmake_minimum_required(VERSION 3.25)
project(signalbox VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "An embeddable, durable BPMN and CMMN engine")

option(SIGNALBOX_BUILD_ADDONS "Build the add-ons and the signalbox program" ${PROJECT_IS_TOP_LEVEL})
option(SIGNALBOX_BUILD_TESTS "Build the tests, samples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(SIGNALBOX_INSTALL "Install what is built, and let CPack package it" ${PROJECT_IS_TOP_LEVEL})
option(SIGNALBOX_SHARED "Make signalbox::signalbox the shared library" OFF)
option(SIGNALBOX_STRICT "Make warnings errors under g++ 12 and clang 19" OFF)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/install.cmake)

add_subdirectory(model)
add_subdirectory(persistence)
add_subdirectory(actors)
include(cmake/library.cmake)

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

if(SIGNALBOX_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/debian.cmake)
endif()
