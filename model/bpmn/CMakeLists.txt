target_sources(signalbox_model PRIVATE reader.cpp)
