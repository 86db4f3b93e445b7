gfnprof_library(library
  PUBLIC gfnprof::record
  PRIVATE cereal::cereal fmt::fmt nlohmann_json::nlohmann_json LibArchive::LibArchive ZLIB::ZLIB)
