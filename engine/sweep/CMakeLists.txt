gfnprof_library(sweep PUBLIC gfnprof::report gfnprof::backends gfnprof::trackers)
