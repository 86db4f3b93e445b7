set(CMAKE_AUTOMOC ON)
foreach(folder models charts pages)
  add_subdirectory(${folder})
endforeach()
