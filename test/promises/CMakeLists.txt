signalbox_test(race SOURCES race_test.cpp LINK signalbox::signalbox fmt::fmt)
set_tests_properties(race PROPERTIES LABELS threads)

# A clean run means something only if the sanitizer can see inside the actors.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  add_test(NAME planted-race COMMAND race-test --run_test=a_race_planted_in_instance_actors)
  set_tests_properties(planted-race PROPERTIES LABELS threads
    PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race [^\n]*count_unguarded")
endif()

if(TARGET signalbox::scenario)
  signalbox_test(promises SOURCES kill_test.cpp reference.cpp reference_test.cpp
    LINK signalbox::signalbox signalbox::scenario fmt::fmt)
endif()
