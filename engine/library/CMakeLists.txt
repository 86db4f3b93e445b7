gfnprof_library(library
  SOURCES
    bundle.cpp checkpoints.cpp curation.cpp follower.cpp index.cpp journal.cpp library.cpp manifest.cpp tensor_file.cpp
  PUBLIC gfnprof::record
  PRIVATE cereal::cereal fmt::fmt nlohmann_json::nlohmann_json LibArchive::LibArchive ZLIB::ZLIB)
