gfnprof_library(pages
  SOURCES
    compare_page.cpp diff_view.cpp figure_dialog.cpp file_dialogs.cpp form_parts.cpp item_views.cpp live_page.cpp
    log_panel.cpp main_window.cpp notes_dialog.cpp option_field.cpp options_panel.cpp page.cpp profile_page.cpp
    profile_views.cpp python_dialog.cpp runs_panel.cpp sweep_bar.cpp training_page.cpp widgets.cpp window_menus.cpp
    window_settings.cpp
  PUBLIC gfnprof::charts gfnprof::runner)
set_target_properties(gfnprof_pages PROPERTIES UNITY_BUILD_BATCH_SIZE 13)
qt_add_resources(gfnprof_pages icons PREFIX / BASE "${PROJECT_SOURCE_DIR}/resources" FILES "${PROJECT_SOURCE_DIR}/resources/gfnprof.png")
