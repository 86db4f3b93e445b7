gfnprof_library(stats SOURCES interval.cpp summary.cpp PRIVATE Boost::headers)
