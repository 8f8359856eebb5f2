signalbox_test(persistence
  SOURCES archive_test.cpp snapshot_test.cpp store_test.cpp
  LINK signalbox_persistence)
