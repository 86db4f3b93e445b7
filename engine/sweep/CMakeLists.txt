gfnprof_library(sweep
  SOURCES again.cpp naming.cpp progress.cpp slurm.cpp sweep.cpp
  PUBLIC gfnprof::report gfnprof::backends gfnprof::trackers)
