include_directories(.)
add_compile_definitions(GFNPROF_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}")

# Programs that the Python tests and the benchmark drive.
add_executable(probe tools/probe.cpp)
add_executable(flop_bench EXCLUDE_FROM_ALL tools/flop_bench.cpp)
foreach(tool probe flop_bench)
  target_link_libraries(${tool} PRIVATE gfnprof::fused gfnprof::record)
endforeach()
add_executable(coverage_bench EXCLUDE_FROM_ALL tools/coverage_bench.cpp)
target_link_libraries(coverage_bench PRIVATE gfnprof::stats)

function(add_pytest name)
  add_test(NAME ${name} COMMAND "${GFNPROF_PYTHON}" -m pytest --quiet ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "GFNPROF_BUILD=${PROJECT_BINARY_DIR};GFNPROF_GUI=$<BOOL:${GFNPROF_GUI}>" TIMEOUT 1800)
endfunction()
add_pytest(torchgfn tests/oracle)
add_pytest(command_line tests/app/test_commands.py tests/app/test_faults.py tests/app/test_streams.py)
add_pytest(children tests/app/test_children.py)
add_pytest(torchgfn_backend tests/app/test_torchgfn_backend.py)
add_pytest(torchgfn_trainer tests/app/test_torchgfn_trainer.py)
add_pytest(gfnx_backend tests/app/test_gfnx_backend.py)
add_pytest(gfnx_problem tests/app/test_gfnx_problem.py)
add_pytest(python_client tests/app/test_client.py tests/app/test_client_cases.py tests/app/test_client_use.py)
add_pytest(scripts tests/app/test_scripts.py tests/app/test_script_revisions.py)
add_pytest(script_shapes tests/app/test_script_shapes.py)
add_pytest(script_code tests/app/test_script_code.py tests/app/test_sampler.py)
add_pytest(traces tests/app/test_traces.py tests/app/test_ordinary_traces.py)
add_pytest(gpu_traces tests/app/test_gpu_traces.py tests/app/test_ranks.py)
add_pytest(compare tests/app/test_compare.py)
add_pytest(exports tests/app/test_exports.py)
add_pytest(turns tests/app/test_turns.py)
add_pytest(library tests/app/test_library.py)
add_pytest(journals tests/app/test_journals.py)
add_pytest(learning tests/app/test_learning.py)
add_pytest(workers tests/app/test_workers.py)
add_pytest(resuming tests/app/test_resuming.py)
add_pytest(experiment tests/app/test_experiment.py)
add_pytest(trackers tests/app/test_trackers.py tests/app/test_wandb.py)
add_pytest(slurm tests/app/test_slurm.py)
add_pytest(input tests/app/test_input.py tests/app/test_version_1.py)
add_pytest(storage_faults tests/app/test_storage_faults.py)
add_pytest(offline tests/app/test_offline.py)
add_pytest(manual tests/app/test_manual.py)
add_pytest(packaging tests/app/test_packaging.py tests/app/test_bundle.py tests/app/test_setup.py)
add_pytest(devices tests/app/test_devices.py)
add_pytest(python_gpus tests/app/test_python_gpus.py)
add_pytest(doctor tests/app/test_doctor.py)
add_pytest(cuda tests/app/test_cuda.py)
set_tests_properties(cuda PROPERTIES SKIP_REGULAR_EXPRESSION "needs a CUDA device")

# `./dev test --quick` runs the tests of this label.
set_tests_properties(command_line children compare exports input library PROPERTIES LABELS quick)

if(NOT GFNPROF_GUI)
  return()
endif()
set(CMAKE_AUTOMOC ON)

# add_suites(PROGRAM SUITE...) makes a CTest test of each QtTest class in a program.
function(add_suites program)
  foreach(suite ${ARGN})
    add_test(NAME ${program}.${suite} COMMAND ${program} ${suite})
    set_tests_properties(${program}.${suite} PROPERTIES TIMEOUT 900 ENVIRONMENT
      "QT_QPA_PLATFORM=offscreen;QTEST_FUNCTION_TIMEOUT=900000;ASAN_OPTIONS=detect_leaks=0:alloc_dealloc_mismatch=0;TSAN_OPTIONS=ignore_noninstrumented_modules=1")
    if(NOT program STREQUAL "sanitized_tests" AND NOT suite MATCHES "^(Capture|Endurance|Kernels|Layers|Modes|Workloads)$")
      set_tests_properties(${program}.${suite} PROPERTIES LABELS quick)
    endif()
  endforeach()
endfunction()

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC Qt6::Test Qt6::Widgets)

add_executable(core_tests
  config/options_test.cpp library/library_test.cpp record/result_file_test.cpp report/report_test.cpp
  stats/interval_test.cpp stats/paired_test.cpp stats/summary_test.cpp sweep/sweep_test.cpp sweep/turns_test.cpp
  trace/gpu_time_test.cpp trace/operator_table_test.cpp trace/reader_test.cpp)
target_link_libraries(core_tests PRIVATE test_main gfnprof::compare gfnprof::sweep)
target_compile_definitions(core_tests PRIVATE GFNPROF_TEST_PYTHON="${GFNPROF_PYTHON}")
add_dependencies(core_tests gfnprof-headless)
add_suites(core_tests Options Library ResultFile Interval Paired Summary Sweep Turns OperatorTable GpuTime TraceReader
  Report)

add_library(engine_suites OBJECT
  fused/capture_test.cpp fused/kernels_test.cpp fused/layers_test.cpp fused/modes_test.cpp gfn/debug_test.cpp
  gfn/replay_test.cpp gfn/workloads_test.cpp support/allocations.cpp)
target_link_libraries(engine_suites PUBLIC test_main gfnprof::sweep gfnprof::native gfnprof::fused)
# Qt's `slots` macro collides with a name in LibTorch. These are the only files that see both.
target_compile_definitions(engine_suites PRIVATE QT_NO_KEYWORDS)
add_executable(engine_tests)
target_link_libraries(engine_tests PRIVATE engine_suites)
add_suites(engine_tests Capture Kernels Layers Modes Debug Replay Workloads)

# The same tests, with the kit's own objects in place of the library's.
get_target_property(kit gfnprof_fused PLAIN_SOURCES)
set(kernels "${PROJECT_SOURCE_DIR}/engine/fused/simd/kernels.cpp")
add_executable(sanitized_tests ${kit} ${kernels})
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(sanitized_tests PROPERTIES AUTOMOC OFF UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(sanitized_tests PRIVATE -O1 -fsanitize=address,undefined -fno-sanitize-recover=all)
target_link_options(sanitized_tests PRIVATE -fsanitize=address,undefined)
target_link_libraries(sanitized_tests PRIVATE engine_suites hwy::hwy)
add_suites(sanitized_tests Kernels Layers Modes)

add_executable(thread_tests workers/crew_test.cpp)
target_compile_options(thread_tests PRIVATE -O1 -g -fsanitize=thread)
target_link_options(thread_tests PRIVATE -fsanitize=thread)
target_link_libraries(thread_tests PRIVATE test_main gfnprof::config)
add_suites(thread_tests Crew)

add_executable(ui_tests
  ui/compare_test.cpp ui/endurance_test.cpp ui/models_test.cpp ui/profile_test.cpp ui/run_tree_test.cpp
  ui/script_test.cpp ui/window_test.cpp)
target_link_libraries(ui_tests PRIVATE test_main gfnprof::pages)
target_compile_definitions(ui_tests PRIVATE GFNPROF_TEST_PYTHON="${GFNPROF_PYTHON}")
add_dependencies(ui_tests gfnprof-headless)
add_suites(ui_tests Compare Endurance Models ProfilePage RunTree Script Window)
# glibc counts the freed blocks in each thread's cache as in use.
set_property(TEST ui_tests.Endurance APPEND PROPERTY ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)

add_executable(timeline_bench EXCLUDE_FROM_ALL tools/timeline_bench.cpp)
target_link_libraries(timeline_bench PRIVATE gfnprof::charts Qt6::Test)

# `./dev fuzz` builds the fuzzer with clang. This has it compiled and linted with the rest.
add_library(trace_fuzzer OBJECT tools/trace_fuzzer.cpp)
target_link_libraries(trace_fuzzer PRIVATE gfnprof::trace)

add_executable(window_bench EXCLUDE_FROM_ALL tools/window_bench.cpp)
add_dependencies(window_bench native_module)
target_link_libraries(window_bench PRIVATE gfnprof::pages Qt6::Test)
