# The library as users and add-ons see it: the layers' objects in one file, and only their public
# headers. signalbox::signalbox stands for the static or the shared one, so that a program and the
# add-ons that it links always agree.
add_library(signalbox_static STATIC)
add_library(signalbox_shared SHARED)
add_library(signalbox_signalbox INTERFACE)
add_library(signalbox::signalbox ALIAS signalbox_signalbox)
target_link_libraries(signalbox_signalbox
  INTERFACE "$<BUILD_INTERFACE:signalbox_$<IF:$<BOOL:${SIGNALBOX_SHARED}>,shared,static>>")

foreach(target signalbox_static signalbox_shared)
  signalbox_target(${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME signalbox LINKER_LANGUAGE CXX)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:signalbox_actors>
    $<TARGET_OBJECTS:signalbox_persistence> $<TARGET_OBJECTS:signalbox_model>)
  target_include_directories(${target} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/actors/include>"
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/model/include>")
  target_link_libraries(${target}
    PUBLIC Boost::json signalbox_dependency::caf Threads::Threads
    PRIVATE fmt::fmt pugixml::pugixml
      signalbox_dependency::cctz signalbox_dependency::lmdb signalbox_dependency::xxhash)
endforeach()

# Before 1.0, each minor version may change the ABI.
set_target_properties(signalbox_shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  EXCLUDE_FROM_ALL $<NOT:$<BOOL:${SIGNALBOX_INSTALL}>>)
# The engine keeps its own copies of inline functions, however a host has compiled them.
target_link_options(signalbox_shared PRIVATE LINKER:-Bsymbolic-functions)

signalbox_install_core()
