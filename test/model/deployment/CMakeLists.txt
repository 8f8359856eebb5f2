signalbox_test(deployment SOURCES reading_test.cpp LINK signalbox_model)
