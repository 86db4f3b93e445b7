#include <ATen/Parallel.h>
#include <ATen/record_function.h>

#include <set>
#include <sstream>

#include "fused/check.h"
#include "support/random_sizes.h"
#include "support/suite.h"
#include "support/training.h"

namespace gfnprof::test {

/// What runs as CUDA graphs on a GPU, run on the CPU.
class CaptureTest : public QObject {
    Q_OBJECT

    /// The operators that our code and autograd call, with the shapes of their inputs.
    class OperatorLog {
    public:
        OperatorLog()
            : handle_(at::addThreadLocalCallback(
                  at::RecordFunctionCallback(enter, leave).needsInputs(true).scopes({at::RecordScope::FUNCTION}))) {
            calls.clear();
        }
        OperatorLog(const OperatorLog&) = delete;
        OperatorLog& operator=(const OperatorLog&) = delete;
        ~OperatorLog() { at::removeCallback(handle_); }

        static inline std::vector<std::string> calls;

    private:
        static bool isOperator(const at::RecordFunction& call) {
            return std::string_view(call.name()).starts_with("aten::");
        }
        static std::unique_ptr<at::ObserverContext> enter(const at::RecordFunction& call) {
            if (!isOperator(call) || depth++ > 0) return nullptr;
            std::ostringstream line;
            line << call.name() << ' ';
            for (const c10::IValue& input : call.inputs()) {
                if (input.isTensor() && input.toTensor().defined()) line << input.toTensor().sizes();
            }
            calls.push_back(line.str());
            return nullptr;
        }
        static void leave(const at::RecordFunction& call, at::ObserverContext* /*context*/) {
            depth -= isOperator(call) ? 1 : 0;
        }

        static inline int depth = 0;
        at::CallbackHandle handle_;
    };

    /// Reports each replay whose operators or shapes are not those that were recorded, or that reads a value back.
    class StrictRecorder : public fused::Recorder {
    public:
        explicit StrictRecorder(QStringList& problems) : problems_(&problems) {}

        fused::Work record(const fused::Work& work) override {
            ++recordings;
            return [this, work, recorded = observe(work)] {
                if (observe(work) != recorded) problems_->append("a replay differs from its recording");
            };
        }

        int recordings = 0;

    private:
        std::vector<std::string> observe(const fused::Work& work) const {
            const std::set<std::string> reads{"aten::item",          "aten::_local_scalar_dense",
                                              "aten::is_nonzero",    "aten::nonzero",
                                              "aten::masked_select", "aten::_unique",
                                              "aten::bincount",      "aten::equal"};
            const OperatorLog log;
            work();
            for (const std::string& call : OperatorLog::calls) {
                if (reads.contains(call.substr(0, call.find(' ')))) problems_->append(QString::fromStdString(call));
            }
            return OperatorLog::calls;
        }

        QStringList* problems_;
    };

    static std::vector<std::string> allCases(unsigned seed) {
        std::vector<std::string> cases;
        for (const std::string& pair : validPairs()) {
            for (const char* mode : {"loss", "estimators", "both", "step"})
                cases.push_back(pair + " compile=" + mode + randomSizes(++seed));
        }
        return cases;
    }

private Q_SLOTS:
    static void initTestCase() { at::set_num_threads(1); }

    void recordedModesHaveEagersGradients() {
        for (const std::string& options : allCases(2000)) {
            const fused::CheckResult difference = fused::differenceFromEager(
                configOf(options), at::kCPU,
                [](gfn::Model& model) { return fused::makeTrainer(model, std::make_unique<Rerunner>()); });
            QVERIFY2(difference.relativeError <= 1e-4, (difference.where + ": " + options).c_str());
        }
    }

    void recordedModesTrainAsEagerDoes() {
        for (const std::string& options : allCases(3000))
            QVERIFY2(followsEager(configOf(options), std::make_unique<Rerunner>()), options.c_str());
    }

    void recordingsHaveFixedShapesReadNothingAndPrecedeTraining() {
        for (const std::string& options : allCases(4000)) {
            QStringList problems;
            auto owned = std::make_unique<StrictRecorder>(problems);
            const StrictRecorder& recorder = *owned;
            gfn::Model model(configOf(options), at::kCPU);
            const auto trainer = fused::makeTrainer(model, std::move(owned));
            const int recordings = recorder.recordings;
            for (std::int64_t iteration = 0; iteration < 3; ++iteration) iterate(*trainer, iteration);
            QVERIFY2(problems.isEmpty(), (problems.value(0).toStdString() + ": " + options).c_str());
            QVERIFY(recordings > 0);
            QCOMPARE(recorder.recordings, recordings);
        }
    }

    void eagerSamplingCouldNotBeRecorded() {
        QStringList problems;
        gfn::Model model(configOf(""), at::kCPU);
        const auto eager = fused::makeTrainer(model);
        std::int64_t iteration = 0;
        StrictRecorder recorder(problems);
        recorder.record([&] { iterate(*eager, iteration++); })();
        QVERIFY(problems.contains("a replay differs from its recording"));
        QVERIFY(!problems.filter("aten::nonzero").isEmpty());
    }
};

GFNPROF_SUITE(Capture);

}  // namespace gfnprof::test

#include "capture_test.moc"
