gfnprof_library(stats PRIVATE Boost::headers)
