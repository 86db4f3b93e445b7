gfnprof_library(models
  SOURCES curve.cpp operator_model.cpp run_files.cpp run_list_model.cpp shown_run.cpp
  PUBLIC gfnprof::record Qt6::Core)
