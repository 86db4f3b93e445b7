gfnprof_library(compare
  SOURCES baseline.cpp cases.cpp comparison.cpp explain.cpp export.cpp fairness.cpp output.cpp
  PUBLIC gfnprof::library gfnprof::report
  PRIVATE nlohmann_json::nlohmann_json)
