gfnprof_library(record
  SOURCES
    baseline.cpp bundle.cpp checkpoints.cpp curation.cpp encoding.cpp event_json.cpp files.cpp follower.cpp index.cpp
    journal.cpp json.cpp json_document.cpp json_parts.cpp labels.cpp library.cpp manifest.cpp remarks.cpp
    result_file.cpp run.cpp sweep_file.cpp tensor_file.cpp trace_report.cpp
  PUBLIC gfnprof::config gfnprof::stats gfnprof::trace
  PRIVATE nlohmann_json::nlohmann_json LibArchive::LibArchive ZLIB::ZLIB)
set_target_properties(gfnprof_record PROPERTIES UNITY_BUILD_BATCH_SIZE 11)
