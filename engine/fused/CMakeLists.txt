gfnprof_library(fused EXCEPT capture/cuda_graphs.cpp PUBLIC gfnprof::gfn PRIVATE hwy::hwy)
# Most of the kit is plain C++. Only these files see LibTorch, and they are compiled as one.
set(with_torch
  autograd_loss.cpp autograd_network.cpp check.cpp step_trainer.cpp tensors.cpp trainers.cpp
  capture/captured_function.cpp capture/captured_pieces.cpp capture/fixed_shape_trainer.cpp)
get_target_property(plain gfnprof_fused SOURCES)
list(REMOVE_ITEM plain ${with_torch} simd/kernels.cpp)
# By flag and not by library path, so that the copy of the runtime that LibTorch brings is the one that is loaded.
target_compile_options(gfnprof_fused PUBLIC ${OpenMP_CXX_FLAGS})
target_link_options(gfnprof_fused INTERFACE ${OpenMP_CXX_FLAGS})
set_target_properties(gfnprof_fused PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${with_torch} PROPERTIES UNITY_GROUP with_torch)
set_source_files_properties(${plain} PROPERTIES UNITY_GROUP plain)
target_compile_options(gfnprof_fused PRIVATE $<$<CONFIG:Release>:-O3>)

# The tests compile these again with sanitizers.
list(TRANSFORM plain PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
set_target_properties(gfnprof_fused PROPERTIES PLAIN_SOURCES "${plain}")

if(TARGET LibTorch::Cuda)
  add_library(gfnprof_cuda_graphs MODULE capture/cuda_graphs.cpp)
  set_target_properties(gfnprof_cuda_graphs PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  target_include_directories(gfnprof_cuda_graphs PRIVATE ..)
  target_link_libraries(gfnprof_cuda_graphs PRIVATE LibTorch::Cuda)
endif()
