signalbox_test(cmmn
  SOURCES plan_item_test.cpp random_case_test.cpp reader_test.cpp
  LINK signalbox_actors signalbox_model)
