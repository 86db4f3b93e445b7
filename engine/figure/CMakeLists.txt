gfnprof_library(figure SOURCES bars.cpp curves.cpp data.cpp figure.cpp PUBLIC gfnprof::compare)
