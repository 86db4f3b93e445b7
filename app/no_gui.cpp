#include "app/gui.h"
#include "config/option.h"

namespace gfnprof::app {

constexpr const char* kNoFigures =
    "This gfnprof was built without Qt and draws no figures. Export .json, and draw it elsewhere.";

int openWindow(const Library& /*library*/, const std::vector<std::string>& /*files*/) {
    throw config::UsageError(
        "This gfnprof was built without Qt and has no window. See gfnprof --help for its commands.");
}

void writeTableFigure(const std::string& /*title*/, const report::Table& /*table*/, std::size_t /*rows*/,
                      const std::filesystem::path& /*path*/) {
    throw config::UsageError(kNoFigures);
}

void writeFigure(const FigureRequest& /*request*/, std::span<const Run* const> /*runs*/,
                 const std::filesystem::path& /*path*/) {
    throw config::UsageError(kNoFigures);
}

}  // namespace gfnprof::app
