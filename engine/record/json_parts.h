#pragma once

// The JSON form of the parts that events and result files share. Each key is listed once, for writing and for reading.

#include "base/json.h"
#include "record/run.h"

namespace gfnprof::json {

/// Marks a field whose numbers are written as integers where they are whole.
template <typename T>
struct Count {
    T* value;
};
/// Marks a field that is written as null if it is empty or 0.
template <typename T>
struct OrNull {
    T* value;
};

/// Each of these calls `list` with a part's keys and fields in turn. A value that is computed is only written.
struct Fields {
    static void of(Started& x, auto list) {
        list("id", x.id, "started", x.time, "locked", x.locked, "config", x.config, "settings", x.settings, "machine",
             x.machine);
        list("heartbeat", x.heartbeat);
    }
    static void of(Described& x, auto list) { list("config", x.config, "machine", x.machine, "settings", x.settings); }
    static void of(Resumed& x, auto list) {
        list("iteration", x.iteration, "started", x.time, "locked", x.locked, "settings", x.settings, "machine",
             x.machine);
        list("heartbeat", x.heartbeat, "continues", x.continues);
    }
    static void of(Resume& x, auto list) { list("iteration", x.iteration, "started", x.time, "warmup_ms", x.warmupMs); }
    static void of(Rehearsal& x, auto list) { list("ms", x.ms); }
    static void of(Message& x, auto list) { list("text", x.text); }
    static void of(Remark& x, auto list) { list("text", x.text, "warning", x.isWarning); }
    static void of(UnreadLines& x, auto list) {
        list("count", x.count, "line", x.line, "iteration", x.iteration, "cause", x.cause);
    }
    static void of(ProfiledIterations& x, auto list) { list("first", x.first, "count", x.count); }
    static void of(SlowWork& x, auto list) {
        list("iteration", x.iteration, "function", x.function, "file", x.file, "line", x.line);
        list("ms", x.ms, "extra_ms", x.extraMs, "samples", x.samples, "usual", x.isUsual);
    }
    static void of(CompilePlace& x, auto list) {
        list("kind", x.kind, "file", x.file, "line", x.line, "reason", x.reason);
    }
    static void of(Notes& x, auto list) {
        list("name", OrNull{&x.name}, "tags", x.tags, "note", OrNull{&x.note}, "sweep_name", OrNull{&x.sweepName});
    }
    static void of(Compiled& x, auto list) {
        list("estimators", x.estimators, "loss", x.loss, "step", x.step, "seconds", x.seconds);
        list("max_relative_error", x.maxRelativeError, "check_seconds", x.checkSeconds);
        list("kernel_threads", Count{&x.kernelThreads}, "graphs", Count{&x.graphs}, "graph_breaks",
             Count{&x.graphBreaks});
        list("recompilations", Count{&x.recompilations}, "fallbacks", Count{&x.fallbacks}, "break_reasons",
             x.breakReasons);
        list("places", x.places, "cuda_graphs", Count{&x.cudaGraphs}, "timed_cuda_graphs", Count{&x.timedCudaGraphs});
    }
    static void of(Prepared& x, auto list) {
        list("parameters", OrNull{&x.parameters}, "setup_s", x.setupSeconds, "compiled", x.compiled);
        list("iteration_rule", OrNull{&x.iterationRule}, "iteration_steps", OrNull{&x.iterationSteps});
        list("first_loss", x.firstLoss);
    }
    static void of(Turn& x, auto list) { list("group", x.group, "first", x.first, "count", x.count); }
    static void of(Turns& x, auto list) { list("group", x.group, "first", x.first, "counts", x.counts); }
    static void of(Compilation& x, auto list) {
        list("iteration", x.iteration, "seconds", x.seconds, "graphs", x.graphs, "reason", x.reason);
        list("cuda_graphs", x.cudaGraphs);
    }
    static void of(WorkerTotals& x, auto list) {
        list("iterations", x.iterations, "batch_sizes", Count{&x.batchSizes}, "rows", Count{&x.rows});
        list("wait_ms", x.waitMs, "busy_ms", x.busyMs, "available_ms", x.availableMs, "retries", x.retries);
        list("mean_batch_size", x.requests() / x.batches(), "mean_wait_us", 1000 * x.waitMs / x.requests());
        list("utilisation", x.utilisation());
    }
    static void of(Evaluation& x, auto list) {
        list("iteration", x.iteration, "seconds", x.seconds, "log_z", x.logZ, "log_z_true", x.logZTrue, "l1", x.l1);
    }
    static void of(Distribution& x, auto list) {
        list("kind", x.kind, "x_label", x.xLabel, "y_label", x.yLabel, "x", x.x, "names", x.names);
        list("learned", x.learned, "target", x.target, "draws", x.draws);
    }
    static void of(Rollout& x, auto list) {
        list("log_reward", x.logReward, "actions", x.actions, "terminal_state", x.terminalState, "points", x.points);
    }
    static void of(Samples& x, auto list) {
        list("iteration", x.iteration, "drawing", x.drawing, "x_label", x.xLabel, "y_label", x.yLabel, "size", x.size);
        list("rollouts", x.rollouts, "distribution", x.distribution);
    }
    static void of(TraceFile& x, auto list) { list("file", x.name, "first_step", x.firstStep, "steps", x.steps); }
    static void of(trace::CodeFrame& x, auto list) {
        list("file", x.file, "function", x.function, "first_line", x.firstLine, "line", x.line, "own", x.isOwn);
    }
    static void of(trace::CodeStack& x, auto list) { list("frames", x.frames, "ms", x.ms); }
    static void of(trace::SourceFile& x, auto list) { list("file", x.file, "text", x.text); }
    static void of(trace::CodeProfile& x, auto list) {
        list("iterations", x.iterations, "samples", x.samples, "frames", x.frames, "stacks", x.stacks, "sources",
             x.sources);
    }
    static void of(trace::CodeCost& x, auto list) {
        list("file", x.file, "line", x.line, "function", x.function, "ms", x.ms, "total_ms", x.totalMs);
    }
    static void of(trace::KernelTime& x, auto list) { list("name", x.name, "calls", x.calls, "total_us", x.totalUs); }
    static void of(Profile& x, auto list) {
        list("first_step", x.firstStep, "steps", x.steps, "traces", x.traces, "operators", x.operators, "code", x.code,
             "kernels", x.kernels);
    }
    static void of(Finished& x, auto list) {
        list("status", x.status, "reason", OrNull{&x.reason}, "peak_rss_mb", x.peakRssMb, "stderr", OrNull{&x.output});
        list("peak_gpu_mb", x.peakGpuMb);
    }
    static void of(Summary& x, auto list) {
        list("iterations", x.iterations, "median_ms", x.medianMs, "mean_ms", x.meanMs, "std_ms", x.stdMs);
        list("p95_ms", x.p95Ms, "elapsed_s", x.elapsedS, "mean_transitions", x.meanTransitions, "mean_rows",
             x.meanRows);
        list("transitions_per_s", x.transitionsPerS, "peak_rss_mb", x.peakRssMb, "peak_gpu_mb", x.peakGpuMb);
    }
};

template <typename T>
concept Part = requires(T& part) { Fields::of(part, nullptr); };

Json count(const std::vector<double>& values);
Json write(const Value& value);
Json write(const Values& values);
Json write(const std::vector<trace::Operator>& operators);

/// Reads the scalar members of an object. Known options get their declared type.
Values readValues(const Reader& reader);
Status readStatus(const Reader& reader);
std::vector<std::int64_t> readCounts(const Reader& reader, const char* key);
std::vector<trace::Operator> readOperators(const Reader& reader);

// These complete a part that has been read, and throw FormatError if it makes no sense.
void validate(const Reader& /*reader*/, auto& /*part*/) {}
void validate(const Reader& reader, Resumed& resumed);
void validate(const Reader& reader, Turn& turn);
void validate(const Reader& reader, Turns& turns);
void validate(const Reader& reader, Distribution& distribution);
void validate(const Reader& reader, Samples& samples);
void validate(const Reader& reader, TraceFile& file);
void validate(const Reader& reader, ProfiledIterations& profiled);
void validate(const Reader& reader, trace::CodeProfile& code);

/// Adds `functions` and `lines`, which follow from the stacks and are only written.
void addOwnCode(Json& object, const trace::CodeProfile& code);

Json write(const Part auto& part);
template <Part T>
T read(const Reader& reader);

template <Part T>
Json write(const std::vector<T>& parts) {
    Json array = Json::array();
    for (const T& part : parts) array.push_back(write(part));
    return array;
}

template <Part T>
std::vector<T> readAll(const Reader& reader, const char* key) {
    std::vector<T> parts;
    for (const Reader& part : reader.objects(key)) parts.push_back(read<T>(part));
    return parts;
}

struct FieldWriter {
    Json* object;

    void operator()(const char* key, const auto& field, const auto&... rest) const {
        (*object)[key] = encode(field);
        if constexpr (sizeof...(rest) > 0) (*this)(rest...);
    }
    static Json encode(const std::convertible_to<Json> auto& plain) { return plain; }
    static Json encode(const auto& other) { return write(other); }
    static Json encode(Status status) { return toText(status); }
    template <Part T>
    static Json encode(const std::optional<T>& part) {
        return part ? write(*part) : Json();
    }
    template <typename T>
    static Json encode(const Count<T>& field) {
        return count(*field.value);
    }
    template <typename T>
    static Json encode(const OrNull<T>& field) {
        return *field.value == T() ? Json() : Json(*field.value);
    }
};

struct FieldReader {
    const Reader* reader;

    void operator()(const char* key, auto&& field, auto&&... rest) const {
        decode(key, field);
        if constexpr (sizeof...(rest) > 0) (*this)(rest...);
    }
    void decode(const char* key, bool& flag) const { flag = reader->flag(key); }
    void decode(const char* key, std::int64_t& integer) const { integer = reader->integer(key); }
    void decode(const char* key, double& number) const { number = reader->number(key); }
    void decode(const char* key, std::string& text) const { text = reader->text(key); }
    void decode(const char* key, std::vector<double>& numbers) const { numbers = reader->numbers(key); }
    void decode(const char* key, std::vector<std::int64_t>& counts) const { counts = readCounts(*reader, key); }
    void decode(const char* key, std::vector<std::string>& texts) const { texts = reader->texts(key); }
    void decode(const char* key, Values& values) const { values = readValues(reader->object(key)); }
    void decode(const char* /*key*/, Status& status) const { status = readStatus(*reader); }
    void decode(const char* /*key*/, std::vector<trace::Operator>& rows) const { rows = readOperators(*reader); }
    void decode(const char* key, Compiled& part) const { part = read<Compiled>(reader->object(key)); }
    template <Part T>
    void decode(const char* key, std::vector<T>& parts) const {
        parts = readAll<T>(*reader, key);
    }
    template <Part T>
    void decode(const char* key, std::optional<T>& part) const {
        if (reader->has(key)) part = read<T>(reader->object(key));
    }
    /// This takes a `Count` or an `OrNull`.
    void decode(const char* key, auto& marked) const { decode(key, *marked.value); }
};

Json write(const Part auto& part) {
    Json object;
    Fields::of(const_cast<std::remove_cvref_t<decltype(part)>&>(part), FieldWriter{&object});
    return object;
}

template <Part T>
T read(const Reader& reader) {
    T part;
    Fields::of(part, FieldReader{&reader});
    validate(reader, part);
    return part;
}

}  // namespace gfnprof::json
