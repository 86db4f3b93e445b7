gfnprof_library(config PUBLIC gfnprof::base Boost::headers)
