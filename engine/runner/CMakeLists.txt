gfnprof_library(runner SOURCES runner.cpp PUBLIC gfnprof::sweep Qt6::Core)
set_target_properties(gfnprof_runner PROPERTIES AUTOMOC ON)
