# Defines QCustomPlotQt6::QCustomPlotQt6. Only Debian's package has a CMake file for it, so elsewhere it is built from
# Debian's source. Without a network, FETCHCONTENT_SOURCE_DIR_QCUSTOMPLOT names a folder with qcustomplot.h and .cpp.

find_package(QCustomPlotQt6 CONFIG QUIET)
if(QCustomPlotQt6_FOUND)
  return()
endif()

include(FetchContent)
set(source pool/main/q/qcustomplot/qcustomplot_2.1.1+dfsg1.orig.tar.xz)
FetchContent_Declare(qcustomplot
  URL http://deb.debian.org/debian/${source} http://archive.debian.org/debian/${source}
  URL_HASH SHA256=7d8ec48b42900cb4a1ceb33cf77d7ff714b65e1342f89338c1a5aa7ac91759aa)
FetchContent_MakeAvailable(qcustomplot)

add_library(qcustomplot STATIC "${qcustomplot_SOURCE_DIR}/qcustomplot.cpp" "${qcustomplot_SOURCE_DIR}/qcustomplot.h")
add_library(QCustomPlotQt6::QCustomPlotQt6 ALIAS qcustomplot)
set_target_properties(qcustomplot PROPERTIES AUTOMOC ON)
target_compile_options(qcustomplot PRIVATE -w)
target_include_directories(qcustomplot SYSTEM PUBLIC "${qcustomplot_SOURCE_DIR}")
target_link_libraries(qcustomplot PUBLIC Qt6::Widgets Qt6::PrintSupport)
