gfnprof_library(record
  SOURCES event_json.cpp json_parts.cpp result_file.cpp run.cpp sweep_file.cpp
  PUBLIC gfnprof::config gfnprof::stats gfnprof::trace
  PRIVATE nlohmann_json::nlohmann_json)
