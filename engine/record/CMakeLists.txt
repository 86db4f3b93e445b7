gfnprof_library(record
  SOURCES
    baseline.cpp bundle.cpp curation.cpp event_json.cpp files.cpp follower.cpp index.cpp journal.cpp json.cpp
    labels.cpp library.cpp result_file.cpp run.cpp sweep_file.cpp trace_report.cpp
  PUBLIC gfnprof::config gfnprof::stats gfnprof::trace
  PRIVATE nlohmann_json::nlohmann_json LibArchive::LibArchive)
set_target_properties(gfnprof_record PROPERTIES UNITY_BUILD_BATCH_SIZE 8)
