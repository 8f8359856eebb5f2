add_library(signalbox_scenario STATIC
  actions.cpp arguments.cpp expectations.cpp player.cpp stage.cpp)
add_library(signalbox::scenario ALIAS signalbox_scenario)
signalbox_target(signalbox_scenario)
target_include_directories(signalbox_scenario PUBLIC include)
target_link_libraries(signalbox_scenario PRIVATE signalbox::signalbox fmt::fmt)
signalbox_subcommands(command.cpp signalbox::scenario)
