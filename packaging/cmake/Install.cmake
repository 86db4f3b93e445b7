# What is installed. The programs find their modules and Python files beside themselves, so all of those share one private
# folder, and the tree works wherever it is moved. The packages leave out the component `libtorch`.

set(private lib/gfnprof)
set(documents share/doc/gfnprof)
set(packaging "${PROJECT_SOURCE_DIR}/packaging")

# As RUNPATH, so that LD_LIBRARY_PATH can put a LibTorch with CUDA first.
set_target_properties(native_module PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS gfnprof gfnprof-headless gfnprof-guard DESTINATION ${private})
install(TARGETS native_module RUNTIME_DEPENDENCY_SET libtorch DESTINATION ${private})
install(RUNTIME_DEPENDENCY_SET libtorch DESTINATION ${private} COMPONENT libtorch POST_EXCLUDE_REGEXES "^(/usr)?/lib(64)?/")
if(TARGET gfnprof_cuda_graphs)
  install(TARGETS gfnprof_cuda_graphs DESTINATION ${private})
endif()
install(DIRECTORY resources/python DESTINATION ${private} REGEX "/(__pycache__|build|[^/]*\\.egg-info)$" EXCLUDE)

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
file(CREATE_LINK ../${private}/gfnprof "${PROJECT_BINARY_DIR}/bin/gfnprof" SYMBOLIC)
install(FILES "${PROJECT_BINARY_DIR}/bin/gfnprof" DESTINATION bin)

add_custom_command(OUTPUT gfnprof.1.gz DEPENDS gfnprof-headless
  COMMAND gfnprof-headless --man-page > gfnprof.1
  COMMAND gzip -9nf gfnprof.1)
add_custom_target(man_page ALL DEPENDS gfnprof.1.gz)
install(FILES "${PROJECT_BINARY_DIR}/gfnprof.1.gz" DESTINATION share/man/man1)
install(FILES "${packaging}/completions/gfnprof.bash" DESTINATION share/bash-completion/completions RENAME gfnprof)
install(FILES "${packaging}/completions/_gfnprof" DESTINATION share/zsh/vendor-completions)
install(FILES "${packaging}/completions/gfnprof.fish" DESTINATION share/fish/vendor_completions.d)
if(GFNPROF_GUI)
  install(FILES "${packaging}/org.gfnprof.gfnprof.desktop" DESTINATION share/applications)
  install(FILES "${packaging}/org.gfnprof.gfnprof.metainfo.xml" DESTINATION share/metainfo)
  install(FILES resources/gfnprof.png DESTINATION share/icons/hicolor/128x128/apps RENAME org.gfnprof.gfnprof.png)
endif()

install(FILES README.md LICENSE DESTINATION ${documents})
install(DIRECTORY docs DESTINATION ${documents})
install(FILES "${packaging}/NOTICES.md" DESTINATION ${documents} RENAME copyright)
