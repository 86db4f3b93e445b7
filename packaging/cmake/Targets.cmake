# Compiler settings shared by all targets, and the function that declares a folder as a library.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# Parsing LibTorch's or Qt's headers is most of a file's compile time, so files are compiled in batches.
option(CMAKE_UNITY_BUILD "Compile the files of a target in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 10)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)
set(CMAKE_GLOBAL_AUTOGEN_TARGET ON)

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE_PROGRAM}")
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports overlaps that do not exist in std::string's operator+ (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()
# Only the kernels gain from -O3, and their target asks for it.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
if(GFNPROF_WERROR)
  add_compile_options(-Werror)
endif()

# gfnprof_library(NAME [EXCEPT files...] [PUBLIC libraries...] [PRIVATE libraries...]) makes gfnprof::NAME of the sources
# in and below its folder. Its headers are included as "folder/file.h". The sources are sorted, which in a batch puts the
# specialisations of envs/ before their use.
function(gfnprof_library name)
  cmake_parse_arguments(ARG "" "" "EXCEPT;PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.cpp)
  list(REMOVE_ITEM sources "" ${ARG_EXCEPT})
  add_library(gfnprof_${name} STATIC ${sources})
  add_library(gfnprof::${name} ALIAS gfnprof_${name})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH parent)
  target_include_directories(gfnprof_${name} PUBLIC "${parent}")
  target_link_libraries(gfnprof_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()
