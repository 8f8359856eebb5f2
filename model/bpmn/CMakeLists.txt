target_sources(signalbox_model PRIVATE
  catching.cpp compensation.cpp conditions.cpp containers.cpp gateways.cpp lifecycle.cpp
  loops.cpp migration.cpp parameters.cpp process.cpp read_activities.cpp read_additions.cpp
  read_events.cpp read_listeners.cpp read_starts.cpp read_structure.cpp reader.cpp repair.cpp
  run.cpp source.cpp tasks.cpp throwing.cpp)
