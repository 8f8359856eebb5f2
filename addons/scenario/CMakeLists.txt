signalbox_addon(scenario
  actions.cpp arguments.cpp expectations.cpp player.cpp stage.cpp)
signalbox_install_addon(scenario LIBS -lfmt)
signalbox_subcommands(command.cpp signalbox::scenario)
