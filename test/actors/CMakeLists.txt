if(NOT TARGET signalbox::scenario)
  return()
endif()

signalbox_test(actors
  SOURCES models.cpp story.cpp calls_test.cpp events_test.cpp faults_test.cpp instances_test.cpp
    jobs_test.cpp mailbox_test.cpp messages_test.cpp transport_test.cpp versions_test.cpp
    watching_test.cpp workers_test.cpp builders_test.cpp lookups_test.cpp
  LINK signalbox::signalbox signalbox::scenario)

signalbox_spawns_without_arguments(mailbox_test.cpp)
