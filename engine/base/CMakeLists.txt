gfnprof_library(base
  SOURCES  files.cpp json.cpp json_document.cpp log.cpp system.cpp text.cpp utf8.cpp
  PRIVATE Boost::headers ICU::uc PkgConfig::utf8proc nlohmann_json::nlohmann_json spdlog::spdlog)
