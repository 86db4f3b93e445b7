gfnprof_library(report
  SOURCES findings.cpp profile_tables.cpp table.cpp table_formats.cpp
  PUBLIC gfnprof::record)
