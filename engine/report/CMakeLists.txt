gfnprof_library(report
  SOURCES findings.cpp labels.cpp profile_tables.cpp remarks.cpp table.cpp table_formats.cpp trace_report.cpp
  PUBLIC gfnprof::record
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
