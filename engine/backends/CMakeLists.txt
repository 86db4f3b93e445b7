gfnprof_library(backends
  SOURCES devices.cpp evaluator.cpp machine.cpp memory.cpp native.cpp profiler.cpp session.cpp
  PUBLIC gfnprof::record
  PRIVATE gfnprof::fused gfnprof::log ${CMAKE_DL_LIBS})
set_source_files_properties(machine.cpp PROPERTIES
  COMPILE_DEFINITIONS "GFNPROF_VERSION=\"${PROJECT_VERSION}\";GFNPROF_BUILD_TYPE=\"$<CONFIG>\"")
if(TARGET gfnprof_cuda_graphs)
  add_dependencies(gfnprof_backends gfnprof_cuda_graphs)
endif()
