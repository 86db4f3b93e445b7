gfnprof_library(charts
  SOURCES
    call_boxes.cpp distribution_chart.cpp figure_files.cpp figure_layout.cpp flame_view.cpp hatch.cpp legend.cpp
    memory_chart.cpp panel_chart.cpp phase_chart.cpp plot.cpp quality_chart.cpp rollout_view.cpp series_chart.cpp
    table_figure.cpp theme.cpp timeline_painter.cpp timeline_view.cpp
  PUBLIC gfnprof::models Qt6::Widgets QCustomPlotQt6::QCustomPlotQt6
  PRIVATE Qt6::Svg)
target_compile_definitions(gfnprof_charts PUBLIC QCUSTOMPLOT_USE_LIBRARY)
set_target_properties(gfnprof_charts PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
