gfnprof_library(runner PUBLIC gfnprof::sweep Qt6::Core)
set_target_properties(gfnprof_runner PROPERTIES AUTOMOC ON)
