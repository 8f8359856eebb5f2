if(NOT TARGET signalbox::simulation)
  return()
endif()

# Each story is a folder of models and parameter files, and a program that tells it in C++.
foreach(story claims payments rollout signals)
  add_executable(signalbox-simulate-${story} ${story}.cpp)
  signalbox_target(signalbox-simulate-${story})
  target_compile_definitions(signalbox-simulate-${story}
    PRIVATE SIGNALBOX_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/${story}")
  target_compile_options(signalbox-simulate-${story} PRIVATE -O0)
  target_link_libraries(signalbox-simulate-${story} PRIVATE signalbox::simulation)
  add_test(NAME sample-simulate-${story} COMMAND signalbox-simulate-${story})
endforeach()
