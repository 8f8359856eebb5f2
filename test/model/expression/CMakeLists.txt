signalbox_test(expression SOURCES expression_test.cpp LINK signalbox_model)
target_compile_definitions(expression-test PRIVATE CASES_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
