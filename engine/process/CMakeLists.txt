gfnprof_library(process EXCEPT guard.cpp)

# Small and without LibTorch, since one runs beside every child.
add_executable(gfnprof-guard guard.cpp)
target_include_directories(gfnprof-guard PRIVATE ..)
add_dependencies(gfnprof_process gfnprof-guard)
