gfnprof_library(models
  SOURCES
    call_tree_model.cpp curve.cpp  loaded_trace.cpp profile_loader.cpp run_cells.cpp run_feed.cpp run_files.cpp
    run_list_model.cpp shown_run.cpp table_model.cpp
  PUBLIC gfnprof::figure Qt6::Core)
