signalbox_test(bpmn SOURCES reader_test.cpp LINK signalbox_model)
