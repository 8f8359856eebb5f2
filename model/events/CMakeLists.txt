target_sources(signalbox_model PRIVATE
  channel.cpp correlation_key.cpp json_file.cpp reader.cpp registry.cpp secrets.cpp)
