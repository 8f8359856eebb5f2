find_path(rdkafka_INCLUDE_DIR librdkafka/rdkafka.h)
find_library(rdkafka_LIBRARY rdkafka)
find_package(OpenSSL COMPONENTS Crypto)
if(NOT rdkafka_INCLUDE_DIR OR NOT rdkafka_LIBRARY OR NOT OpenSSL_FOUND)
  message(STATUS "The Kafka add-on is left out: it needs librdkafka-dev and libssl-dev")
  return()
endif()
signalbox_import(rdkafka librdkafka/rdkafka.h rdkafka)

signalbox_addon(kafka
  connector.cpp
  client/client.cpp client/consumer.cpp client/producer.cpp client/properties.cpp
  client/properties_file.cpp
  channels/channel_file.cpp channels/channels.cpp channels/feed.cpp channels/group_claim.cpp
  channels/intake.cpp channels/outlet.cpp channels/publisher.cpp channels/tracks.cpp
  partitions/application.cpp partitions/commands.cpp partitions/deployment_log.cpp
  partitions/exchange.cpp partitions/host.cpp partitions/ownership.cpp partitions/post.cpp)
target_link_libraries(signalbox_kafka PRIVATE signalbox_dependency::rdkafka OpenSSL::Crypto)
signalbox_install_addon(kafka LIBS -lrdkafka -lcrypto -lfmt DEBIAN librdkafka-dev libssl-dev)
# It is slow to optimise, and a call's time goes to the broker.
set_source_files_properties(partitions/commands.cpp PROPERTIES COMPILE_OPTIONS -O1)

# What the tests and the benchmark need beyond the public headers, to play the other side of a topic.
add_library(signalbox_kafka_internals INTERFACE)
target_include_directories(signalbox_kafka_internals INTERFACE .)
target_link_libraries(signalbox_kafka_internals
  INTERFACE signalbox_kafka signalbox_dependency::rdkafka fmt::fmt)

if(TARGET signalbox::server)
  signalbox_subcommands(command.cpp signalbox::kafka signalbox::server)
endif()
