gfnprof_library(trace SOURCES call_tree.cpp operator_table.cpp)
