gfnprof_library(sweep PUBLIC gfnprof::report gfnprof::backends gfnprof::trackers PRIVATE nlohmann_json::nlohmann_json)
