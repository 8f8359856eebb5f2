include(CMakeFindDependencyMacro)

find_dependency(Threads)
find_dependency(Boost 1.81 CONFIG COMPONENTS json)
find_dependency(fmt CONFIG)
find_dependency(pugixml CONFIG)
# Only a project that links signalbox::server needs these.
find_package(OpenSSL QUIET)
find_package(boost_url 1.81 CONFIG QUIET)

include("${CMAKE_CURRENT_LIST_DIR}/imports.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/signalbox-targets.cmake")
