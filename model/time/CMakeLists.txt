target_sources(signalbox_model PRIVATE cron.cpp iso8601.cpp schedule.cpp)
