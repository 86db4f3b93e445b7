add_executable(gfnprof
  compare_command.cpp comparison_flags.cpp export_command.cpp library_commands.cpp main.cpp run_command.cpp
  serve_case_command.cpp setup_python_command.cpp terminal.cpp trace_command.cpp)
add_dependencies(gfnprof native_module)
target_include_directories(gfnprof PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(gfnprof PRIVATE gfnprof::figure gfnprof::sweep gfnprof::log CLI11::CLI11)

if(GFNPROF_GUI)
  target_sources(gfnprof PRIVATE gui.cpp)
  target_link_libraries(gfnprof PRIVATE gfnprof::pages)
  set_source_files_properties(gui.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  target_sources(gfnprof PRIVATE no_gui.cpp)
endif()
