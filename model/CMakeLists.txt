signalbox_layer(model error.cpp encoding.cpp kinds.cpp limits.cpp spelling.cpp value.cpp)
target_link_libraries(signalbox_model
  PUBLIC Boost::json fmt::fmt signalbox_dependency::cctz
  PRIVATE pugixml::pugixml)

foreach(folder bpmn cmmn deployment elements events expression instance time xml)
  add_subdirectory(${folder})
endforeach()
