# Finds LibTorch and defines LibTorch::LibTorch.
#
#   GFNPROF_TORCH_DIR  a folder that holds LibTorch's include/ and lib/
#   GFNPROF_PYTHON     otherwise, a Python whose `torch` package is used
#
# LibTorch's own TorchConfig.cmake needs the CUDA toolkit whenever the wheel has CUDA, so it is not used. Only the CPU
# library is linked: the native backend loads libtorch_cuda from the same folder where there is a driver.

find_program(GFNPROF_PYTHON NAMES python3 DOC "Python with the torch package, and pytest and torchgfn for the tests")
set(GFNPROF_TORCH_DIR "" CACHE PATH "Folder with LibTorch's include/ and lib/; empty takes GFNPROF_PYTHON's torch")

set(LibTorch_ROOT_DIR "${GFNPROF_TORCH_DIR}")
if(NOT LibTorch_ROOT_DIR AND GFNPROF_PYTHON)
  execute_process(
    COMMAND "${GFNPROF_PYTHON}" -c "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"
    OUTPUT_VARIABLE LibTorch_ROOT_DIR OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()

set(_api_include "${LibTorch_ROOT_DIR}/include/torch/csrc/api/include")
foreach(_header "${_api_include}/torch/version.h" "${LibTorch_ROOT_DIR}/include/torch/headeronly/version.h")
  if(EXISTS "${_header}")
    file(READ "${_header}" _text)
    if(_text MATCHES "#define TORCH_VERSION_MAJOR ([0-9]+).*#define TORCH_VERSION_MINOR ([0-9]+)")
      set(LibTorch_VERSION "${CMAKE_MATCH_1}.${CMAKE_MATCH_2}")
    endif()
  endif()
endforeach()
find_library(LibTorch_CPU torch_cpu PATHS "${LibTorch_ROOT_DIR}/lib" NO_DEFAULT_PATH NO_CACHE)
find_library(LibTorch_C10 c10 PATHS "${LibTorch_ROOT_DIR}/lib" NO_DEFAULT_PATH NO_CACHE)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LibTorch
  REQUIRED_VARS LibTorch_CPU LibTorch_C10 LibTorch_VERSION
  VERSION_VAR LibTorch_VERSION
  REASON_FAILURE_MESSAGE "Set GFNPROF_PYTHON to a Python that has torch, or GFNPROF_TORCH_DIR to a LibTorch folder.")

if(LibTorch_FOUND AND NOT TARGET LibTorch::LibTorch)
  add_library(LibTorch::LibTorch INTERFACE IMPORTED)
  # These are flags and not include directories, which moc would be given too. It takes a minute to read them.
  target_compile_options(LibTorch::LibTorch INTERFACE "-isystem${LibTorch_ROOT_DIR}/include" "-isystem${_api_include}")
  target_link_libraries(LibTorch::LibTorch INTERFACE "${LibTorch_CPU}" "${LibTorch_C10}")
endif()

# LibTorch::Cuda, for the CUDA graph module, where LibTorch has CUDA and its headers can be found. The wheel's own
# dependencies carry them, so no toolkit is needed; the `crt` folder is only in triton's copy.
find_library(LibTorch_CUDA torch_cuda PATHS "${LibTorch_ROOT_DIR}/lib" NO_DEFAULT_PATH NO_CACHE)
find_library(LibTorch_C10_CUDA c10_cuda PATHS "${LibTorch_ROOT_DIR}/lib" NO_DEFAULT_PATH NO_CACHE)
find_path(GFNPROF_CUDA_INCLUDE_DIR crt/host_config.h NO_DEFAULT_PATH
  PATHS "${LibTorch_ROOT_DIR}/../triton/backends/nvidia/include" "${LibTorch_ROOT_DIR}/../nvidia/cu13/include"
        "$ENV{CUDA_HOME}/include" /usr/local/cuda/include
  DOC "Folder with the CUDA runtime's headers, for CUDA graphs")
if(LibTorch_FOUND AND LibTorch_CUDA AND LibTorch_C10_CUDA AND GFNPROF_CUDA_INCLUDE_DIR AND NOT TARGET LibTorch::Cuda)
  add_library(LibTorch::Cuda INTERFACE IMPORTED)
  target_include_directories(LibTorch::Cuda INTERFACE "${GFNPROF_CUDA_INCLUDE_DIR}")
  target_link_libraries(LibTorch::Cuda INTERFACE LibTorch::LibTorch "${LibTorch_CUDA}" "${LibTorch_C10_CUDA}")
endif()
