# They come first, since a specialisation must precede its use in a batch.
file(GLOB environments CONFIGURE_DEPENDS envs/*.cpp)
gfnprof_library(gfn
  SOURCES
    ${environments}
    checks.cpp discrete.cpp eager_trainer.cpp enumerate.cpp gaussian.cpp losses.cpp model.cpp objective.cpp
    optimizer.cpp parameters.cpp sampler.cpp scope.cpp scores.cpp workload.cpp
    nets/drift.cpp nets/graph.cpp nets/layers.cpp nets/lstm.cpp nets/mlp.cpp nets/transformer.cpp
  PUBLIC gfnprof::config LibTorch::LibTorch)
set_target_properties(gfnprof_gfn PROPERTIES UNITY_BUILD_BATCH_SIZE 14)
