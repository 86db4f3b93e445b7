gfnprof_library(trackers PUBLIC gfnprof::backends Threads::Threads)
