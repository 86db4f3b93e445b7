gfnprof_library(models PUBLIC gfnprof::figure Qt6::Core)
