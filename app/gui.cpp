#include "app/gui.h"

#include <QApplication>
#include <QFontDatabase>
#include <QLoggingCategory>
#include <QTimer>
#include <array>

#include "app/commands.h"
#include "app/terminal.h"
#include "backends/backend.h"
#include "backends/machine.h"
#include "base/text.h"
#include "charts/figure_files.h"
#include "pages/main_window.h"
#include "process/child.h"

namespace gfnprof::app {
namespace {

/// A package brings its own fontconfig, which reads a variable when it starts. Users' scripts must not inherit that.
class PackagedFonts {
public:
    PackagedFonts() {
        const std::filesystem::path file = process::programFolder() / "fonts.conf";
        isSet_ = qEnvironmentVariableIsEmpty(kVariable) && std::filesystem::exists(file);
        if (isSet_) qputenv(kVariable, file.c_str());
    }

    void load() const {
        if (!isSet_) return;
        QFontDatabase::families();
        qunsetenv(kVariable);
    }

private:
    static constexpr const char* kVariable = "FONTCONFIG_FILE";
    bool isSet_ = false;
};

/// Qt gets none of the user's arguments, so that it cannot mistake a file name for one of its own flags.
class Application {
public:
    Application() {
        fonts_.load();
        QApplication::setOrganizationName("gfnprof");
        QApplication::setApplicationName("gfnprof");
        QApplication::setDesktopFileName("org.gfnprof.gfnprof");
        QApplication::setApplicationVersion(QString::fromStdString(version()));
    }

private:
    static inline int count = 1;
    static inline std::array<char, 8> name{"gfnprof"};
    static inline std::array<char*, 2> arguments{name.data(), nullptr};
    PackagedFonts fonts_;
    QApplication application_{count, arguments.data()};
};

}  // namespace

int openWindow(const Library& library, const std::vector<std::string>& files) {
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        throw std::runtime_error("There is no display for the window. `gfnprof run` needs none; see gfnprof --help.");
    }
    const Application application;
    ui::MainWindow window(makeBackend(), library);
    window.show();
    QStringList paths;
    for (const std::string& file : files) paths << QString::fromStdString(file);
    window.openFiles(paths);

    const std::atomic<bool>& interrupted = catchInterrupts();
    QTimer watch;
    QObject::connect(&watch, &QTimer::timeout, &window, [&] {
        if (interrupted) window.close();
    });
    watch.start(100);
    const int status = QApplication::exec();
    return interrupted ? kInterrupted : status;
}

void requireFigures() {}

void writeFigure(const figure::Figure& figure, const std::filesystem::path& path) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // Qt warns of a missing runtime folder, which a figure does not need.
    QLoggingCategory::setFilterRules("default.warning=false");
    const Application application;
    writeFileAtomically(path, ui::encodeFigure(figure, text::lower(path.extension().string())));
}

}  // namespace gfnprof::app
