#include "library/manifest.h"

#include "base/json_document.h"
#include "library/library.h"
#include "record/json_parts.h"

namespace gfnprof {
namespace {

constexpr const char* kManifestFormat = "gfnprof-manifest";

Values withoutPython(Values settings) {
    settings.erase(opt::python);
    return settings;
}

}  // namespace

void writeManifest(const std::filesystem::path& path, const Tasks& tasks) {
    json::Json all = json::Json::array();
    for (const std::vector<config::Case>& task : tasks) {
        json::Json cases = json::Json::array();
        for (const config::Case& each : task)
            cases.push_back({{"id", each.id},
                             {"config", json::write(each.config)},
                             {"settings", json::write(withoutPython(each.settings))}});
        all.push_back({{"cases", std::move(cases)}});
    }
    writeFileAtomically(path,
                        json::dump({{"format", kManifestFormat}, {"version", 1}, {"tasks", std::move(all)}}) + "\n");
}

Tasks readManifest(const std::filesystem::path& path) {
    Tasks tasks;
    json::visitFile(path, [&](const json::Reader& reader) {
        reader.requireFormat(kManifestFormat, 1);
        for (const json::Reader& task : reader.objects("tasks")) {
            std::vector<config::Case>& cases = tasks.emplace_back();
            for (const json::Reader& each : task.objects("cases")) {
                if (!Library::isValidId(each.text("id"))) each.fail("id", "cannot name a run's folder");
                cases.push_back({json::readValues(each.object("config")),
                                 withoutPython(json::readValues(each.object("settings"))), each.text("id")});
            }
        }
    });
    return tasks;
}

}  // namespace gfnprof
