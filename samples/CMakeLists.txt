# The samples run in a copy of models/, so that a store which one opens there stays in the build.
file(GLOB models CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" models/*)
foreach(model IN LISTS models)
  configure_file(${model} ${model} COPYONLY)
endforeach()

# Each some_name.cpp becomes the program signalbox-some-name, and a test.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  string(REPLACE _ - name ${name})
  add_executable(signalbox-${name} ${source})
  signalbox_target(signalbox-${name})
  target_compile_definitions(signalbox-${name}
    PRIVATE SIGNALBOX_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/models")
  target_link_libraries(signalbox-${name} PRIVATE signalbox::signalbox)
  add_test(NAME sample-${name} COMMAND signalbox-${name}
    WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/models")
endforeach()

target_link_libraries(signalbox-host-actors PRIVATE signalbox_dependency::caf)

set_tests_properties(sample-first PROPERTIES
  PASS_REGULAR_EXPRESSION [["orderId":17,"paid":true,"reason":"too slow"]])

signalbox_spawns_without_arguments(host_actors.cpp)

signalbox_add_folders()
