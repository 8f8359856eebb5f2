if(NOT TARGET signalbox::kafka)
  return()
endif()

set(port 19092)
set(folder "${PROJECT_BINARY_DIR}/kafka-test")
set(script "${PROJECT_SOURCE_DIR}/scripts/kafka")

signalbox_test(kafka
  SOURCES channels_test.cpp offsets_test.cpp partitions_test.cpp processes_test.cpp
    settings_test.cpp
  LINK signalbox_kafka_internals signalbox::scenario)
add_dependencies(kafka-test signalbox-cli)
target_compile_definitions(kafka-test PRIVATE
  SIGNALBOX_PROGRAM="$<TARGET_FILE:signalbox-cli>" SIGNALBOX_SOURCE="${PROJECT_SOURCE_DIR}"
  SIGNALBOX_KAFKA_PORT=${port} SIGNALBOX_KAFKA_FOLDER="${folder}")

# The test `kafka` is the suite that needs no broker. The others are off unless they are named.
add_test(NAME kafka-start COMMAND sh -c [["$0" wipe && "$0" start]] "${script}")
add_test(NAME kafka-stop COMMAND "${script}" wipe)
set_tests_properties(kafka-start PROPERTIES FIXTURES_SETUP broker)
set_tests_properties(kafka-stop PROPERTIES FIXTURES_CLEANUP broker)
add_test(NAME kafka-sample COMMAND signalbox-payments 127.0.0.1:${port})
add_test(NAME kafka-bench COMMAND signalbox-bench-kafka 127.0.0.1:${port} 1000)
set(with_broker kafka-sample kafka-bench)
foreach(suite channels offsets partitions processes)
  add_test(NAME kafka-${suite} COMMAND kafka-test --run_test=${suite} --log_level=message)
  list(APPEND with_broker kafka-${suite})
endforeach()
set_tests_properties(${with_broker} PROPERTIES FIXTURES_REQUIRED broker RESOURCE_LOCK broker)
set_tests_properties(kafka-start kafka-stop ${with_broker} PROPERTIES
  LABELS kafka ENVIRONMENT "SIGNALBOX_KAFKA_PORT=${port};SIGNALBOX_KAFKA_FOLDER=${folder}")
