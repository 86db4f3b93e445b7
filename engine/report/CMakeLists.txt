gfnprof_library(report PUBLIC gfnprof::record PRIVATE Boost::headers fmt::fmt nlohmann_json::nlohmann_json)
