signalbox_layer(persistence
  archive.cpp audit.cpp batch.cpp commit.cpp copy.cpp cursor.cpp environment.cpp fields.cpp
  folder.cpp journal.cpp pending.cpp records.cpp snapshot.cpp state_edits.cpp store.cpp table_cursor.cpp)
target_link_libraries(signalbox_persistence
  PUBLIC signalbox_model cereal::cereal
  PRIVATE signalbox_dependency::lmdb signalbox_dependency::xxhash Threads::Threads)
