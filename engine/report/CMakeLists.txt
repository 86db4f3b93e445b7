gfnprof_library(report PUBLIC gfnprof::record PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
