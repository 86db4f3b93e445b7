gfnprof_library(trace PRIVATE gfnprof::base LibArchive::LibArchive ZLIB::ZLIB)
# As one file, the scanner is inlined into the reader.
set_target_properties(gfnprof_trace PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(gfnprof_trace PRIVATE -fno-semantic-interposition $<$<CONFIG:Release>:-O3>)
