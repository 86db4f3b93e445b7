gfnprof_library(config
  SOURCES
    backends.cpp environments.cpp experiment.cpp option.cpp options.cpp presets.cpp request.cpp same_case.cpp schedule.cpp  values.cpp
  PUBLIC gfnprof::base Boost::headers)
