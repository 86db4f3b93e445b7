gfnprof_library(backends PUBLIC gfnprof::library gfnprof::process PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_source_files_properties(machine.cpp PROPERTIES
  COMPILE_DEFINITIONS "GFNPROF_VERSION=\"${PROJECT_VERSION}\";GFNPROF_BUILD_TYPE=\"$<CONFIG>\"")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/resources/python" "${PROJECT_BINARY_DIR}/python" SYMBOLIC)
