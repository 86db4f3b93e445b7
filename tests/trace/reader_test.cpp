#include "trace/reader.h"

#include <QTemporaryDir>

#include "support/suite.h"
#include "support/trace_helpers.h"
#include "support/trace_properties.h"
#include "support/traces.h"
#include "trace/scanner.h"

namespace gfnprof::test {

class TraceReaderTest : public QObject {
    Q_OBJECT

    static std::string kindsOf(const trace::Trace& trace) {
        std::vector<std::string> kinds;
        trace.repairs.forEach([&](const trace::DamageName& name, const trace::Repairs::Entry& entry) {
            kinds.push_back(std::string(name.kind) + " " + std::to_string(entry.count));
        });
        return text::join(kinds, ", ");
    }
    static std::string replaced(std::string text, const std::string& part, const std::string& by) {
        return text.replace(text.find(part), part.size(), by);
    }
    /// Also requires that where the buffer ends makes no difference.
    static trace::Trace read(const std::string& text) {
        trace::Trace whole = trace::parseTrace(text);
        for (const std::size_t bytes : {1, 7, 50}) {
            const trace::Trace pieces = trace::parseTrace(text, {.bufferBytes = bytes});
            if (trace::operatorTable(pieces) != trace::operatorTable(whole) || kindsOf(pieces) != kindsOf(whole))
                throw std::runtime_error("the buffer's size matters: " + text);
        }
        return whole;
    }

private Q_SLOTS:
    void timesAreReadExactly();
    void soundJsonIsNeverRepaired();
    void damageIsMendedInEveryText();
    void anEventTakesNothingFromOthersOfItsLayout();
    void anyKeyMayLackEitherQuote();
    void aFileCutOffAnywhereKeepsItsWholeEvents();
    void whatIsNotSoundIsLeftOutAndCounted();
    void otherFilesAreRefusedWithTheCause();
    void gzipIsKnownByContentAndMayBeCutOffButNotCorrupt();
};

// moc cannot read raw strings.
#ifndef Q_MOC_RUN

void TraceReaderTest::timesAreReadExactly() {
    QCOMPARE(trace::nanosecondsOf("1712195495894849.501"), 1712195495894849501);
    QCOMPARE(trace::nanosecondsOf("0.0005"), 1);
    QCOMPARE(trace::nanosecondsOf("-0.25"), -250);
    QCOMPARE(trace::nanosecondsOf("1.5e3"), 1'500'000);
    for (const char* bad : {"", "nan", "1e300", "99999999999999999999", "1x"})
        QVERIFY2(!trace::nanosecondsOf(bad), bad);
}

void TraceReaderTest::soundJsonIsNeverRepaired() {
    const trace::Trace trace = read("\xEF\xBB\xBF" + traceText({{R"(a\", \"b\": \\ \u00e9\ud83d\ude00\n é)", 1, 0, 1},
                                                                {R"(C:\\new\\train.py(3): f)", 2, 0, 2}}));
    QCOMPARE(kindsOf(trace), "");
    QCOMPARE(trace::operatorTable(trace).at(0).name, R"(C:\new\train.py(3): f)");
    QCOMPARE(trace::operatorTable(trace).at(1).name, "a\", \"b\": \\ é😀\n é");
    QCOMPARE(kindsOf(read(cudaTraceText())), "");
    const trace::Trace two = read(cudaTraceText() + text::replaced(cudaTraceText(), "\"ts\": 17", "\"ts\": 18"));
    QCOMPARE(kindsOf(two) + brokenProperty(two), "");
    QCOMPARE(two.steps.size(), 2);
}

void TraceReaderTest::damageIsMendedInEveryText() {
    struct Sample {
        std::string written;
        std::string meant;
        std::string kinds;
    };
    const auto kept = [](const std::string& text, const char* kinds) { return Sample{text, text, kinds}; };
    const std::string sound = cudaTraceText();
    const auto expected = trace::operatorTable(read(sound));
    for (const Sample& sample :
         {kept(R"(D:\lab\utils\x.py(1): f)", "single_backslash 1"), kept(R"(C:\train\new)", "single_backslash 1"),
          kept(R"(torch\nn\functional.py(9): relu)", "single_backslash 1"), kept(R"(C:\lab\)", "single_backslash 1"),
          kept(R"(f("a", "b"))", "unescaped_quote 1"), kept(R"(f({"a": "b", "c": "d"}))", "unescaped_quote 1"),
          kept(R"(a 5" disk)", "unescaped_quote 1"), kept(R"("quoted")", "unescaped_quote 1"),
          kept("two\nlines", "line_break 1"), kept(std::string("a\0\x1b", 3), "control_byte 1"),
          Sample{"op\xF0(\xC0\xAF", "op\uFFFD(\uFFFD\uFFFD", "not_utf8 1"}}) {
        const std::string quoted = '"' + sample.written + '"';
        // In the header, a category, an argument, a list, a kernel's name and the last event.
        for (const auto& [part, by] :
             std::vector<std::pair<std::string, std::string>>{{R"("schemaVersion": 1)", R"("traceName": )" + quoted},
                                                              {R"("cpu_op")", quoted},
                                                              {R"("Fwd thread id": 0)", R"("Call stack": )" + quoted},
                                                              {R"("grid": [1, 1, 1])", R"("x": )" + quoted},
                                                              {R"(["", ""])", R"(["", )" + quoted + "]"},
                                                              {R"("gemm<float, 2>")", quoted},
                                                              {R"x("PyTorch Profiler (0)")x", quoted}}) {
            const trace::Trace trace = read(replaced(sound, part, by));
            QVERIFY2(trace::operatorTable(trace) == expected && kindsOf(trace) == sample.kinds,
                     (by + " " + kindsOf(trace)).c_str());
        }
        const trace::Trace named = read(traceText({{"first", 1, 0, 1}, {sample.written, 1, 1, 9}, {"last", 1, 10, 1}}));
        QCOMPARE(trace::operatorTable(named).size(), 3);
        QCOMPARE(trace::operatorTable(named).at(0).name, sample.meant);
    }
    QCOMPARE(brokenProperty(read(replaced(sound, "[3, 4]", "[3,\xFF 4]"))), "");
}

void TraceReaderTest::anEventTakesNothingFromOthersOfItsLayout() {
    const std::vector<std::string> arguments{"null", R"({"Input Dims": [[1]]})", "{}", R"({"Input Dimz": [[2]]})",
                                             R"({"x": "C:\a", "Input Dims": [[3]]})"};
    std::vector<std::string> events;
    events.reserve(3 * arguments.size());
    for (std::size_t index = 0; index < 3 * arguments.size(); ++index) {
        events.push_back(R"({"ph": "X", "name": "a", "ts": )" + std::to_string(10 * index) + R"(, "dur": 1, "args": )" +
                         arguments[index % arguments.size()] + "}");
    }
    const trace::Trace trace = read("[" + text::join(events, ",") + "]");
    std::string groups;
    for (const trace::Operator& row : trace::operatorTable(trace, trace::Grouping::Shape))
        groups += row.group + " " + std::to_string(row.calls) + "; ";
    QCOMPARE(groups + kindsOf(trace), " 9; [[1]] 3; [[3]] 3; single_backslash 3");
}

void TraceReaderTest::anyKeyMayLackEitherQuote() {
    const std::string sound = cudaTraceText();
    const auto expected = trace::operatorTable(read(sound));
    for (std::size_t close = 0; (close = sound.find("\":", close + 1)) < sound.find("baseTime");) {
        for (const std::size_t quote : {sound.rfind('"', close - 1), close}) {
            const trace::Trace trace = read(std::string(sound).erase(quote, 1));
            QVERIFY2(trace::operatorTable(trace) == expected && kindsOf(trace) == "key_missing_quote 1",
                     (sound.substr(quote - 1, 30) + " " + kindsOf(trace)).c_str());
        }
    }
}

void TraceReaderTest::aFileCutOffAnywhereKeepsItsWholeEvents() {
    const std::string sound = traceText({{"a", 1, 0, 1}, {"b", 1, 1, 20}, {"c", 1, 30, 300}});
    for (std::size_t length = sound.find('}') + 1; length <= sound.rfind(']'); ++length) {
        const std::string text = sound.substr(0, length);
        const trace::Trace trace = read(text);
        QCOMPARE(kindsOf(trace), "cut_off 1");
        QCOMPARE(std::ssize(trace::operatorTable(trace)), std::ranges::count(text, '}'));
    }
}

void TraceReaderTest::whatIsNotSoundIsLeftOutAndCounted() {
    const std::string sound = traceText({{"a", 1, 1'700'000'000'000'000, 1}, {"b", 1, 1'700'000'000'000'005, 2}});
    for (const auto& [event, kinds] : std::vector<std::pair<std::string, std::string>>{
             {R"({"ph": "X", "name": "z", "ts": 0, "dur": 5},)", "stamped_zero 1"},
             {R"({"ph": "X", "name": "z", "ts": 1700000000000002, "dur": -1},)", "incomplete_event 1"},
             {R"({"ph": "B", "name": "z", "ts": 1700000000000002},)", "unmatched_begin_end 1"},
             {"{\"ph\": \"X\", \"name\": \"z\", \"args\": {\"x\": [[1,\n", "unreadable_event 1"},
             {"Segmentation fault\n", "unreadable_event 1"},
             {R"({"ph": "i", "args": {"rate": inf}},)", "syntax 1"},
             {",", "syntax 1"},
             {std::string(3, '\0'), "control_byte 1"}}) {
        const trace::Trace trace = read(replaced(sound, ",\n", ",\n" + event));
        QCOMPARE(kindsOf(trace), kinds);
        QCOMPARE(trace::operatorTable(trace), trace::operatorTable(read(sound)));
    }
}

void TraceReaderTest::otherFilesAreRefusedWithTheCause() {
    for (const auto& file : std::vector<std::pair<std::string, const char*>>{
             {" \n", "empty"},
             {"name,ms\n", "not JSON"},
             {"\xFF\xFE{", "UTF-16"},
             {R"({"schema": "1.0.1", "nodes": []})", "execution trace"},
             {"[[0, 1], [[0, 8], [0, 9]]]", "memory timeline"},
             {R"({"format": "gfnprof", "runs": []})", "gfnprof's results"},
             {R"({"a": 1})", "no traceEvents"},
             {R"({"traceEvents": []})", "recorded nothing"},
             {R"([{"a": )" + std::string(100'000, '['), "nested more than 64"}}) {
        GFNPROF_VERIFY_CONTAINS(errorOf([&] { trace::parseTrace(file.first); }), file.second);
    }
    const auto beyond = [](const std::string& text, const trace::Limits& limits) {
        return errorOf([&] { trace::parseTrace(text, limits); });
    };
    GFNPROF_VERIFY_CONTAINS(beyond(cudaTraceText(), {.events = 3}), "more than 3 events");
    GFNPROF_VERIFY_CONTAINS(beyond(cudaTraceText(), {.bytes = 1000}), "larger than");
    GFNPROF_VERIFY_CONTAINS(beyond("[" + std::string(5000, ' '), {.eventBytes = 1000}), "without a new event");
}

void TraceReaderTest::gzipIsKnownByContentAndMayBeCutOffButNotCorrupt() {
    const QTemporaryDir folder;
    const std::filesystem::path plain = folder.filePath("plain.gz").toStdString();
    const std::filesystem::path packed = folder.filePath("packed.json").toStdString();
    writeFileAtomically(plain, cudaTraceText());
    trace::gzipFile(plain, packed);
    QCOMPARE(trace::operatorTable(trace::readTrace({&packed, 1})), trace::operatorTable(trace::readTrace({&plain, 1})));
    std::string bytes = readFile(packed);
    writeFileAtomically(packed, bytes.substr(0, bytes.size() - 100));
    QCOMPARE(kindsOf(trace::readTrace({&packed, 1})), "cut_off 1");
    ++bytes[bytes.size() - 6];
    writeFileAtomically(packed, bytes);
    GFNPROF_VERIFY_CONTAINS(errorOf([&] { trace::readTrace({&packed, 1}); }),
                            "packed.json: its compression is damaged");
}

#endif

GFNPROF_SUITE(TraceReader);

}  // namespace gfnprof::test

#include "reader_test.moc"
