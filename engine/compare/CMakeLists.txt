gfnprof_library(compare
  SOURCES cases.cpp comparison.cpp explain.cpp export.cpp fairness.cpp output.cpp
  PUBLIC gfnprof::report
  PRIVATE gfnprof::log nlohmann_json::nlohmann_json)
