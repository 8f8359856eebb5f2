# A user's project. ../run copies it out of the checkout, with the example as its main.cpp.
cmake_minimum_required(VERSION 3.25)
project(service LANGUAGES CXX)

if(SIGNALBOX_URL)
  include(FetchContent)
  FetchContent_Declare(signalbox GIT_REPOSITORY "${SIGNALBOX_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(signalbox)
else()
  find_package(signalbox 0.1 REQUIRED)
endif()

add_executable(service main.cpp)
target_compile_options(service PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(service PRIVATE signalbox::signalbox)
