gfnprof_library(gfn
  SOURCES
    checks.cpp discrete.cpp eager_trainer.cpp enumerate.cpp gaussian.cpp losses.cpp model.cpp objective.cpp
    optimizer.cpp parameters.cpp sampler.cpp scope.cpp scores.cpp workload.cpp
    envs/bit_sequence.cpp envs/diffusion.cpp envs/diffusion_targets.cpp envs/discrete_ebm.cpp envs/graph_ring.cpp
    envs/hypergrid.cpp envs/line.cpp envs/numpy_random.cpp
    nets/drift.cpp nets/graph.cpp nets/layers.cpp nets/lstm.cpp nets/mlp.cpp nets/transformer.cpp
  PUBLIC gfnprof::config LibTorch::LibTorch)
set_target_properties(gfnprof_gfn PROPERTIES UNITY_BUILD_BATCH_SIZE 14)
