if(NOT TARGET signalbox_actors)
  return()
endif()

add_subdirectory(scenario)
add_subdirectory(cli)
