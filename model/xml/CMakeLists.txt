target_sources(signalbox_model PRIVATE document.cpp parser.cpp text.cpp)
