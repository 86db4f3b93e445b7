gfnprof_library(workers PUBLIC gfnprof::gfn Threads::Threads)
target_compile_options(gfnprof_workers PRIVATE ${OpenMP_CXX_FLAGS})
target_link_options(gfnprof_workers INTERFACE ${OpenMP_CXX_FLAGS})
