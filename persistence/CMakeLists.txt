signalbox_layer(persistence
  archive.cpp batch.cpp cursor.cpp environment.cpp fields.cpp folder.cpp records.cpp
  snapshot.cpp state_edits.cpp store.cpp)
target_link_libraries(signalbox_persistence
  PUBLIC signalbox_model "$<BUILD_INTERFACE:cereal::cereal>"
  PRIVATE signalbox_dependency::lmdb signalbox_dependency::xxhash Threads::Threads)
