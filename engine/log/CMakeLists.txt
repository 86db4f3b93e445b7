gfnprof_library(log SOURCES log.cpp PRIVATE spdlog::spdlog)
