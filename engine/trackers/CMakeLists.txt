gfnprof_library(trackers SOURCES trackers.cpp PUBLIC gfnprof::backends Threads::Threads)
