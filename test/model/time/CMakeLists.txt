signalbox_test(time SOURCES schedule_test.cpp LINK signalbox_model)
