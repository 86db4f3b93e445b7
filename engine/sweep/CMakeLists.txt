gfnprof_library(sweep
  SOURCES active_case.cpp again.cpp naming.cpp progress.cpp recorder.cpp slurm.cpp sweep.cpp
  PUBLIC gfnprof::report gfnprof::backends gfnprof::trackers)
