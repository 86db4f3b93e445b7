gfnprof_library(pages PUBLIC gfnprof::charts gfnprof::runner)
set_target_properties(gfnprof_pages PROPERTIES UNITY_BUILD_BATCH_SIZE 13)
qt_add_resources(gfnprof_pages icons PREFIX / BASE "${PROJECT_SOURCE_DIR}/resources" FILES "${PROJECT_SOURCE_DIR}/resources/gfnprof.png")
