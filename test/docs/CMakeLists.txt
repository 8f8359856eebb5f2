file(GLOB sources CONFIGURE_DEPENDS *.cpp)
signalbox_test(docs SOURCES ${sources} LINK signalbox::signalbox)
target_compile_definitions(docs-test PRIVATE SIGNALBOX_SOURCE="${PROJECT_SOURCE_DIR}")
set_tests_properties(docs PROPERTIES WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/samples/models")
