signalbox_test(race SOURCES race_test.cpp LINK signalbox::signalbox fmt::fmt)
set_tests_properties(race PROPERTIES LABELS threads)

# A clean run means something only if the sanitizer can see inside the actors.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  add_test(NAME planted-race COMMAND race-test --run_test=a_race_planted_in_instance_actors)
  set_tests_properties(planted-race PROPERTIES LABELS threads
    PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race [^\n]*count_unguarded")
endif()

# It measures the memory of its whole process.
signalbox_test(cost SOURCES cost_test.cpp LINK signalbox::signalbox fmt::fmt)

if(NOT TARGET signalbox::scenario)
  return()
endif()

# It replaces operator new.
signalbox_test(memory SOURCES memory_test.cpp LINK signalbox::signalbox signalbox::scenario fmt::fmt)

find_package(rapidcheck CONFIG REQUIRED)
signalbox_test(promises
  SOURCES blocks.cpp interleaving_test.cpp kill_test.cpp plans.cpp reference.cpp
    reference_test.cpp strain_test.cpp wall_clock.cpp witness.cpp
  LINK signalbox::signalbox signalbox::scenario fmt::fmt rapidcheck ${CMAKE_DL_LIBS})
set_tests_properties(promises PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=500")
