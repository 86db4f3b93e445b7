#include "app/gui.h"
#include "config/option.h"

namespace gfnprof::app {

int openWindow(const Library& /*library*/, const std::vector<std::string>& /*files*/) {
    throw config::UsageError(
        "This gfnprof was built without Qt and has no window. See gfnprof --help for its commands.");
}

void requireFigures() {
    throw config::UsageError(
        "This gfnprof was built without Qt and draws no figures. Export .json, and draw it elsewhere.");
}

void writeFigure(const figure::Figure& /*figure*/, const std::filesystem::path& /*path*/) {
    requireFigures();
}

}  // namespace gfnprof::app
