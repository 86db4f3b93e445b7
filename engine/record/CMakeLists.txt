gfnprof_library(record PUBLIC gfnprof::config gfnprof::stats gfnprof::trace PRIVATE nlohmann_json::nlohmann_json)
