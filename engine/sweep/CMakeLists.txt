gfnprof_library(sweep PUBLIC gfnprof::compare gfnprof::backends gfnprof::trackers PRIVATE nlohmann_json::nlohmann_json)
