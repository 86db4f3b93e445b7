gfnprof_library(config
  SOURCES
    environments.cpp experiment.cpp option.cpp options.cpp presets.cpp request.cpp schedule.cpp validity.cpp values.cpp
  PUBLIC gfnprof::base)
