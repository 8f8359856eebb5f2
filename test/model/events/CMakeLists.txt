signalbox_test(events SOURCES registry_test.cpp value_test.cpp LINK signalbox_model)
