foreach(folder base config stats trace process record library report gfn fused workers backends native compare figure
               trackers sweep)
  add_subdirectory(${folder})
endforeach()
if(GFNPROF_GUI)
  add_subdirectory(runner)
endif()
