signalbox_test(xml SOURCES document_test.cpp LINK signalbox_model)
