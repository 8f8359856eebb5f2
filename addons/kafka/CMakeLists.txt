find_path(rdkafka_INCLUDE_DIR librdkafka/rdkafka.h)
find_library(rdkafka_LIBRARY rdkafka)
find_package(OpenSSL COMPONENTS Crypto)
if(NOT rdkafka_INCLUDE_DIR OR NOT rdkafka_LIBRARY OR NOT OpenSSL_FOUND)
  message(STATUS "The Kafka add-on is left out: it needs librdkafka-dev and libssl-dev")
  return()
endif()

add_library(signalbox_kafka STATIC
  connector.cpp
  client/client.cpp client/consumer.cpp client/producer.cpp client/properties.cpp
  client/properties_file.cpp
  channels/channel_file.cpp channels/channels.cpp channels/feed.cpp channels/group_claim.cpp
  channels/intake.cpp channels/outlet.cpp channels/publisher.cpp channels/tracks.cpp
  partitions/application.cpp partitions/commands.cpp partitions/deployment_log.cpp
  partitions/exchange.cpp partitions/host.cpp partitions/ownership.cpp partitions/post.cpp)
add_library(signalbox::kafka ALIAS signalbox_kafka)
signalbox_target(signalbox_kafka)
set_target_properties(signalbox_kafka PROPERTIES EXPORT_NAME kafka POSITION_INDEPENDENT_CODE ON)
target_compile_options(signalbox_kafka PRIVATE -fno-semantic-interposition)
target_include_directories(signalbox_kafka
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" PRIVATE . ${rdkafka_INCLUDE_DIR})
target_link_libraries(signalbox_kafka
  PUBLIC signalbox::signalbox PRIVATE fmt::fmt ${rdkafka_LIBRARY} OpenSSL::Crypto)
# It is slow to optimise, and a call's time goes to the broker.
set_source_files_properties(partitions/commands.cpp PROPERTIES COMPILE_OPTIONS -O1)

# What the tests and the benchmark need beyond the public headers, to play the other side of a topic.
add_library(signalbox_kafka_internals INTERFACE)
target_include_directories(signalbox_kafka_internals INTERFACE . ${rdkafka_INCLUDE_DIR})
target_link_libraries(signalbox_kafka_internals
  INTERFACE signalbox_kafka ${rdkafka_LIBRARY} fmt::fmt)

include(GNUInstallDirs)
install(TARGETS signalbox_kafka EXPORT signalbox-targets
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/ TYPE INCLUDE)

if(TARGET signalbox::server)
  signalbox_subcommands(command.cpp signalbox::kafka signalbox::server)
endif()
