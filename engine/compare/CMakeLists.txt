gfnprof_library(compare PUBLIC gfnprof::library gfnprof::report PRIVATE nlohmann_json::nlohmann_json)
