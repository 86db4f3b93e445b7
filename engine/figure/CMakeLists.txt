gfnprof_library(figure PUBLIC gfnprof::compare)
