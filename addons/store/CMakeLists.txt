add_library(signalbox_inspect STATIC inspect.cpp listing.cpp)
signalbox_target(signalbox_inspect)
target_link_libraries(signalbox_inspect PRIVATE signalbox::signalbox fmt::fmt)
signalbox_subcommands(command.cpp signalbox_inspect)
