gfnprof_library(sweep
  SOURCES progress.cpp sweep.cpp
  PUBLIC gfnprof::record gfnprof::backends
  PRIVATE gfnprof::log)
