gfnprof_library(native EXCEPT native_module.cpp PUBLIC gfnprof::backends PRIVATE gfnprof::fused gfnprof::workers)
if(TARGET gfnprof_cuda_graphs)
  add_dependencies(gfnprof_native gfnprof_cuda_graphs)
endif()

# A program that calls makeBackend() must depend on this.
add_library(native_module MODULE native_module.cpp)
target_link_libraries(native_module PRIVATE gfnprof::native)
target_link_options(native_module PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
set_target_properties(native_module PROPERTIES OUTPUT_NAME gfnprof_native LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
