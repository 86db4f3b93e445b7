add_library(commands OBJECT
  compare_command.cpp comparison_flags.cpp completion.cpp export_command.cpp library_commands.cpp main.cpp man_page.cpp
  option_flags.cpp run_command.cpp send_command.cpp serve_case_command.cpp setup_python_command.cpp slurm_commands.cpp
  terminal.cpp trace_command.cpp watched_sweep.cpp)
set_target_properties(commands PROPERTIES UNITY_BUILD_BATCH_SIZE 8)
target_include_directories(commands PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(commands PUBLIC gfnprof::figure gfnprof::sweep CLI11::CLI11)

# The same commands without Qt, which cluster nodes lack. Child processes and Slurm tasks run this one.
add_executable(gfnprof-headless no_gui.cpp)
target_link_libraries(gfnprof-headless PRIVATE commands)
add_dependencies(gfnprof-headless native_module)

if(GFNPROF_GUI)
  add_executable(gfnprof gui.cpp)
  target_link_libraries(gfnprof PRIVATE gfnprof::pages)
else()
  add_executable(gfnprof no_gui.cpp)
endif()
target_link_libraries(gfnprof PRIVATE commands)
add_dependencies(gfnprof gfnprof-headless)
