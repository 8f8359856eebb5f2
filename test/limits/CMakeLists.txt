if(NOT TARGET signalbox::scenario)
  return()
endif()

signalbox_test(limits SOURCES ../actors/models.cpp files_test.cpp steps_test.cpp
  LINK signalbox::signalbox signalbox::scenario)
