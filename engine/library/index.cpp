#include "library/index.h"

#include <sys/stat.h>

#include <cstring>
#include <type_traits>

#include "base/files.h"

namespace gfnprof {
namespace {

/// Raise it with any change to `transfer`. Parsing JSON for ten thousand runs would take seconds.
constexpr std::string_view kIndexHeader = "gfnprof-index 1\n";

template <typename T>
concept Plain = std::is_trivially_copyable_v<T>;

struct Packer {
    std::string bytes;

    void operator()(const Plain auto& value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); }
    void operator()(const std::string& text) {
        (*this)(static_cast<std::uint32_t>(text.size()));
        bytes += text;
    }
    void operator()(const Values& values) {
        (*this)(static_cast<std::uint32_t>(std::distance(values.begin(), values.end())));
        for (const auto& [key, value] : values) {
            (*this)(key);
            (*this)(static_cast<std::uint8_t>(value.index()));
            std::visit(*this, value);
        }
    }
    template <typename T>
    void operator()(const std::vector<T>& items) {
        (*this)(static_cast<std::uint32_t>(items.size()));
        for (const T& item : items) (*this)(item);
    }
    template <typename T>
    bool present(const std::optional<T>& value) {
        (*this)(value.has_value());
        return value.has_value();
    }
};

/// For bytes whose checksum is right.
struct Unpacker {
    std::string_view rest;

    std::string_view take(std::size_t count) {
        const std::string_view part = rest.substr(0, count);
        if (part.size() < count) throw FileError("the index is cut short");
        rest.remove_prefix(count);
        return part;
    }
    template <typename T>
    T next() {
        T value{};
        (*this)(value);
        return value;
    }
    std::string_view view() { return take(next<std::uint32_t>()); }

    void operator()(Plain auto& value) { take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value); }
    void operator()(std::string& text) { text = view(); }
    void operator()(Values& values) {
        for (auto left = next<std::uint32_t>(); left > 0; --left) {
            const std::string key(view());
            const auto type = next<std::uint8_t>();
            if (type == 0) values.set(key, next<bool>());
            if (type == 1) values.set(key, next<std::int64_t>());
            if (type == 2) values.set(key, next<double>());
            if (type == 3) values.set(key, next<std::string>());
        }
    }
    template <typename T>
    void operator()(std::vector<T>& items) {
        for (auto left = next<std::uint32_t>(); left > 0; --left) items.push_back(next<T>());
    }
    template <typename T>
    bool present(std::optional<T>& value) {
        if (next<bool>()) value.emplace();
        return value.has_value();
    }
};

template <typename Archive, typename AnyRun>
void transfer(Archive& archive, AnyRun& run) {
    const auto all = [&](auto&... fields) { (archive(fields), ...); };
    all(run.started, run.status, run.reason, run.output, run.config, run.settings, run.machine, run.summary,
        run.evaluations);
    if (!archive.present(run.prepared) || !run.prepared) return;
    auto& compiled = run.prepared->compiled;
    all(run.prepared->parameters, run.prepared->setupSeconds, compiled.estimators, compiled.loss, compiled.step,
        compiled.seconds, compiled.maxRelativeError, compiled.checkSeconds, compiled.graphs, compiled.graphBreaks,
        compiled.recompilations, compiled.fallbacks, compiled.breakReasons);
}

std::string headerFor(std::string_view body) {
    return std::string(kIndexHeader) + std::to_string(std::hash<std::string_view>()(body)) + "\n";
}

}  // namespace

Index::Index(const std::filesystem::path& library) : path_(library / ".index") {
    try {
        bytes_ = readFile(path_);
        const std::size_t start = bytes_.find('\n', kIndexHeader.size()) + 1;
        Unpacker entries{std::string_view(bytes_).substr(start)};
        if (bytes_.compare(0, start, headerFor(entries.rest)) != 0) return;
        while (!entries.rest.empty()) {
            const std::string_view key = entries.view();
            stored_[key] = entries.view();
        }
    } catch (const FileError&) {
        stored_.clear();
    }
}

std::string Index::stampOf(const std::filesystem::path& journal) {
    struct stat facts{};
    if (::stat(journal.c_str(), &facts) != 0) return {};
    return "/" + std::to_string(facts.st_size) + "/" + std::to_string(facts.st_mtim.tv_sec) + "." +
           std::to_string(facts.st_mtim.tv_nsec);
}

std::optional<Run> Index::find(const std::string& id, const std::string& stamp) {
    const auto entry = stored_.find(id + stamp);
    if (entry == stored_.end()) return std::nullopt;
    Run run{.id = id, .brief = true};
    try {
        Unpacker fields{entry->second};
        transfer(fields, run);
    } catch (const FileError&) {
        return std::nullopt;
    }
    // An entry's two lengths and its key lie just before it.
    kept_.append(entry->first.data() - sizeof(std::uint32_t), entry->second.data() + entry->second.size());
    ++found_;
    return run;
}

void Index::add(const Run& run, const std::string& stamp) {
    Packer fields;
    transfer(fields, run);
    Packer entry;
    entry(run.id + stamp);
    entry(fields.bytes);
    kept_ += entry.bytes;
    added_ = true;
}

void Index::save() const {
    try {
        if (added_ || found_ != stored_.size()) writeFileAtomically(path_, headerFor(kept_) + kept_);
    } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): the next listing reads the journals again
    }
}

}  // namespace gfnprof
