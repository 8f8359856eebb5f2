find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json)
find_package(fmt CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(cereal CONFIG REQUIRED)

include("${CMAKE_CURRENT_LIST_DIR}/imports.cmake")
