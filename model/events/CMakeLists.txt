target_sources(signalbox_model PRIVATE correlation_key.cpp json_file.cpp reader.cpp registry.cpp)
