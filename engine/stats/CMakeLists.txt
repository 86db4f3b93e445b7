gfnprof_library(stats SOURCES summary.cpp)
