signalbox_test(cmmn SOURCES reader_test.cpp plan_item_test.cpp LINK signalbox_actors)
