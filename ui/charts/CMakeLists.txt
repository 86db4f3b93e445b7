gfnprof_library(charts
  SOURCES
    call_boxes.cpp distribution_chart.cpp figures.cpp flame_view.cpp legend.cpp memory_chart.cpp phase_chart.cpp
    plot.cpp quality_chart.cpp rollout_view.cpp series_chart.cpp table_figure.cpp theme.cpp timeline_painter.cpp
    timeline_view.cpp
  PUBLIC gfnprof::models Qt6::Widgets QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(gfnprof_charts PUBLIC QCUSTOMPLOT_USE_LIBRARY)
set_target_properties(gfnprof_charts PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
