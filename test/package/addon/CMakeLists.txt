# A user's project that asks for one add-on, ADDON, and for nothing else.
cmake_minimum_required(VERSION 3.25)
project(addon LANGUAGES CXX)

find_package(signalbox 0.1 REQUIRED COMPONENTS ${ADDON})

add_executable(${ADDON} ${ADDON}.cpp)
target_compile_options(${ADDON} PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(${ADDON} PRIVATE signalbox::${ADDON})
