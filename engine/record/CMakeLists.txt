gfnprof_library(record
  SOURCES baseline.cpp event_json.cpp files.cpp follower.cpp journal.cpp json.cpp labels.cpp library.cpp result_file.cpp run.cpp trace_report.cpp
  PUBLIC gfnprof::config gfnprof::stats gfnprof::trace
  PRIVATE nlohmann_json::nlohmann_json)
