signalbox_test(persistence
  SOURCES archive_test.cpp journal_test.cpp snapshot_test.cpp store_test.cpp
  LINK signalbox_persistence signalbox_dependency::lmdb)
