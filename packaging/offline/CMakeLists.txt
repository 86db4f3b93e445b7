# Builds the libraries of an offline pack from source, under the names that find_package() would give them. They are
# static and made by this machine's compiler, so nothing depends on the distribution that made the pack.

set(pack "${GFNPROF_OFFLINE_LIBRARIES}")
if(NOT EXISTS "${pack}/libarchive/CMakeLists.txt")
  message(FATAL_ERROR "GFNPROF_OFFLINE_LIBRARIES is '${pack}', which does not hold the libraries of an offline pack.")
endif()
if(GFNPROF_GUI OR NOT CMAKE_GENERATOR STREQUAL "Ninja")
  message(FATAL_ERROR "An offline pack needs GFNPROF_GUI=OFF, since it has no Qt, and the Ninja generator.")
endif()

set_directory_properties(PROPERTIES COMPILE_OPTIONS -w)
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")

# packed_library(NAME PATTERN...) compiles the pack's files that match.
function(packed_library name)
  list(TRANSFORM ARGN PREPEND "${pack}/")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} STATIC ${sources})
endfunction()

packed_library(packed_zlib zlib/*.c)
target_compile_definitions(packed_zlib PRIVATE HAVE_UNISTD_H _LARGEFILE64_SOURCE)
add_library(ZLIB::ZLIB ALIAS packed_zlib)

packed_library(packed_zstd libzstd/lib/*/*.c)
target_compile_definitions(packed_zstd PRIVATE ZSTD_DISABLE_ASM)

packed_library(packed_utf8proc utf8proc/utf8proc.c)
add_library(PkgConfig::utf8proc ALIAS packed_utf8proc)

packed_library(packed_highway highway/hwy/*.cc)
target_include_directories(packed_highway PRIVATE "${pack}/highway")
add_library(hwy::hwy ALIAS packed_highway)

# Without ICU's 30 MB of data. The properties of characters and the Unicode encodings are compiled in.
packed_library(packed_icu icu/source/common/*.cpp icu/source/stubdata/stubdata.cpp)
set_target_properties(packed_icu PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS ON)
target_include_directories(packed_icu PRIVATE "${pack}/icu/source/common")
target_compile_definitions(packed_icu PRIVATE U_COMMON_IMPLEMENTATION U_ENABLE_DYLOAD=0)
target_link_libraries(packed_icu PRIVATE Threads::Threads)
add_library(ICU::uc ALIAS packed_icu)

# libarchive examines the system for half a minute. As a step of the build, it does so while the rest compiles.
include(ExternalProject)
set(libarchive "${CMAKE_CURRENT_BINARY_DIR}/libarchive/libarchive/libarchive.a")
set(unused ACL BZip2 CAT CPIO EXPAT INSTALL LIBB2 LIBXML2 LZ4 LZMA OPENSSL PCREPOSIX TAR TEST WERROR XATTR)
list(TRANSFORM unused REPLACE ".+" "-DENABLE_\\0=OFF")
ExternalProject_Add(packed_libarchive
  SOURCE_DIR "${pack}/libarchive"
  BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/libarchive"
  DEPENDS packed_zlib packed_zstd
  CMAKE_ARGS ${unused} -DLIBMD_FOUND=OFF -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DCMAKE_POSITION_INDEPENDENT_CODE=ON
    "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}" "-DCMAKE_C_FLAGS_RELEASE=${CMAKE_C_FLAGS_RELEASE} -w"
    "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}"
    "-DZLIB_INCLUDE_DIR=${pack}/zlib" "-DZLIB_LIBRARY=$<TARGET_FILE:packed_zlib>"
    "-DZSTD_INCLUDE_DIR=${pack}/libzstd/lib" "-DZSTD_LIBRARY=$<TARGET_FILE:packed_zstd>"
  BUILD_COMMAND "${CMAKE_COMMAND}" --build . --target archive_static
  BUILD_BYPRODUCTS "${libarchive}"
  INSTALL_COMMAND "")
# Ninja knows which step makes this file, so only linking waits for it.
add_library(LibArchive::LibArchive STATIC IMPORTED GLOBAL)
set_target_properties(LibArchive::LibArchive PROPERTIES
  IMPORTED_LOCATION "${libarchive}" INTERFACE_LINK_LIBRARIES "packed_zlib;packed_zstd")

foreach(headers_only Boost::headers CLI11::CLI11 cereal::cereal fmt::fmt nlohmann_json::nlohmann_json spdlog::spdlog)
  add_library(${headers_only} INTERFACE IMPORTED GLOBAL)
endforeach()
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
target_link_libraries(spdlog::spdlog INTERFACE fmt::fmt Threads::Threads)

# The pack's headers stand in for /usr/include. Every file sees them, before the system's and after LibTorch's, which has
# an fmt of its own. Only the end of the command comes after a target's options.
string(APPEND CMAKE_CXX_COMPILE_OBJECT " -isystem \"${pack}/include\"")
set(CMAKE_CXX_COMPILE_OBJECT "${CMAKE_CXX_COMPILE_OBJECT}" PARENT_SCOPE)
