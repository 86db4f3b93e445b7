gfnprof_library(base
  SOURCES encoding.cpp files.cpp json.cpp json_document.cpp log.cpp text.cpp utf8.cpp
  PRIVATE Boost::headers nlohmann_json::nlohmann_json spdlog::spdlog)
