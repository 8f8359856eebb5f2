# A user's project. ../run copies it out of the checkout, and builds it against the package.
cmake_minimum_required(VERSION 3.25)
project(service LANGUAGES CXX)

if(SIGNALBOX_URL)
  include(FetchContent)
  FetchContent_Declare(signalbox GIT_REPOSITORY "${SIGNALBOX_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(signalbox)
else()
  find_package(signalbox 0.1 REQUIRED)
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Werror)

add_executable(order-service main.cpp order_service.cpp)
target_link_libraries(order-service PRIVATE signalbox::signalbox)

# ../run adds this file from the samples.
if(EXISTS "${PROJECT_SOURCE_DIR}/design_example.cpp")
  add_executable(design-example design_example.cpp)
  target_link_libraries(design-example PRIVATE signalbox::signalbox)
endif()
