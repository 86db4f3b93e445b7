gfnprof_library(gfn PUBLIC gfnprof::config LibTorch::LibTorch)
set_target_properties(gfnprof_gfn PROPERTIES UNITY_BUILD_BATCH_SIZE 14)
