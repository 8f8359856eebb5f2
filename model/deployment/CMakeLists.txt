target_sources(signalbox_model PRIVATE catalog.cpp definition.cpp lint.cpp reading.cpp)
