gfnprof_library(sweep
  SOURCES progress.cpp sweep.cpp
  PUBLIC gfnprof::report gfnprof::backends
  PRIVATE gfnprof::log)
