gfnprof_library(base PRIVATE Boost::headers ICU::uc PkgConfig::utf8proc nlohmann_json::nlohmann_json spdlog::spdlog)
