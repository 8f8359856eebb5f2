# What the tests here and in ../format share. The simulated disk is linked in and not preloaded, so
# that it comes before a sanitizer's own wrappers.
add_library(signalbox_test_disk STATIC client.cpp disk.cpp models.cpp outcome.cpp scripts.cpp
  tape.cpp)
signalbox_target(signalbox_test_disk)
target_compile_options(signalbox_test_disk PRIVATE -O0)
target_link_libraries(signalbox_test_disk PUBLIC signalbox_actors fmt::fmt ${CMAKE_DL_LIBS})

signalbox_test(crash SOURCES crash_test.cpp LINK signalbox_test_disk)
set_tests_properties(crash PROPERTIES ENVIRONMENT BOOST_TEST_RUN_FILTERS=crashes)
add_test(NAME power-loss COMMAND crash-test --run_test=power_losses)
add_test(NAME failing-disk COMMAND crash-test --run_test=failing_disks)
