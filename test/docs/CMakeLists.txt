file(GLOB sources CONFIGURE_DEPENDS *.cpp)
signalbox_test(docs SOURCES ${sources} LINK signalbox::signalbox)
target_compile_definitions(docs-test PRIVATE SIGNALBOX_SOURCE="${PROJECT_SOURCE_DIR}")
set_tests_properties(docs PROPERTIES WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/samples/models")

# The outside project of test/package, here against the build.
set(service "${PROJECT_SOURCE_DIR}/test/package/service")
add_executable(order-service "${service}/main.cpp" "${service}/order_service.cpp")
signalbox_target(order-service)
target_compile_options(order-service PRIVATE -O0)
target_link_libraries(order-service PRIVATE signalbox::signalbox)
add_test(NAME order-service COMMAND sh -c [[rm -rf shop && "$0" "$1" shop]]
  $<TARGET_FILE:order-service> "${service}/models")
