gfnprof_library(charts PUBLIC gfnprof::models Qt6::Widgets QCustomPlotQt6::QCustomPlotQt6 PRIVATE Qt6::Svg)
target_compile_definitions(gfnprof_charts PUBLIC QCUSTOMPLOT_USE_LIBRARY)
set_target_properties(gfnprof_charts PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
