if(NOT TARGET signalbox::kafka)
  return()
endif()

# test/kafka runs it briefly, since it needs a broker.
add_executable(signalbox-bench-kafka event.cpp)
signalbox_target(signalbox-bench-kafka)
target_compile_definitions(signalbox-bench-kafka
  PRIVATE SIGNALBOX_MODELS="${PROJECT_SOURCE_DIR}/bench/models")
target_link_libraries(signalbox-bench-kafka
  PRIVATE signalbox_kafka_internals signalbox::scenario signalbox_allocator)
