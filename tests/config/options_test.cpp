#include "config/options.h"

#include "support/random_sizes.h"
#include "support/suite.h"

namespace gfnprof::test {

class OptionsTest : public QObject {
    Q_OBJECT

    static QString describe(const std::string& options, const std::vector<std::string>& keys) {
        QStringList cases;
        for (const config::Case& each : requestOf(options).cases()) {
            QStringList values;
            for (const std::string& key : keys) values << QString::fromStdString(each.config.textOr(key, "-"));
            cases << values.join("/");
        }
        return cases.join(" ");
    }

private Q_SLOTS:
    void repeatsAreInterleavedAndModesAdjacent() {
        QCOMPARE(describe("compile=eager,step batch_size=8,16 repeats=2", {"batch_size", "compile"}),
                 "8/eager 8/step 16/eager 16/step 8/eager 8/step 16/eager 16/step");
    }

    void aKnobMultipliesOnlyItsOwnEnvironment() {
        QCOMPARE(describe("env=hypergrid,line hypergrid_height=4,8", {"env", "hypergrid_height", "epsilon"}),
                 "hypergrid/4/0.05 hypergrid/8/0.05 line/-/-");
    }

    void namesIgnoreCaseAndHaveAliases() {
        QCOMPARE(describe("loss=DBG,Modified_DBG,db,SubTB subtb_weighting=modifieddb", {"loss", "subtb_weighting"}),
                 "db/- modified_db/- subtb/ModifiedDB");
    }

    void aBadValueNamesOptionValueAndWhatIsAllowed_data() {
        QTest::addColumn<QString>("options");
        QTest::addColumn<QString>("message");
        QTest::newRow("range") << "batch_size=0"
                               << "--batch-size: '0' is not allowed. Allowed: a whole number from 1 to 100000000.";
        QTest::newRow("fraction") << "threads=1.5" << "--threads: '1.5' is not allowed";
        QTest::newRow("overflow") << "seed=99999999999999999999" << "--seed: '99999999999999999999'";
        QTest::newRow("nan") << "lr=nan" << "--lr: 'nan' is not allowed";
        QTest::newRow("typo") << "loss=subtv"
                              << "Allowed: tb, db, modified_db, subtb, log_variance, fm. Did you mean 'subtb'?";
        QTest::newRow("device") << "device=cuda:x" << "Allowed: auto, cpu, cuda, cuda:N.";
        QTest::newRow("one value") << "n_iterations=5,6" << "--n-iterations takes one value";
        QTest::newRow("rule") << "env=bitseq_mlp bitseq_seq_size=10" << "multiple of --bitseq-word-size, which is 3";
        QTest::newRow("too many") << "env=all loss=all repeats=10000" << "more than 100,000 runs";
    }
    void aBadValueNamesOptionValueAndWhatIsAllowed() {
        QFETCH(const QString, options);
        QFETCH(const QString, message);
        GFNPROF_VERIFY_CONTAINS(errorOf([&] { requestOf(options.toStdString()).cases(); }), message);
    }

    void presetsAreTheStudiesMatrices() {
        QCOMPARE(requestOf("preset=compile-study").cases().size(), 6 * 3 * 4);
        QCOMPARE(requestOf("preset=tuning").cases().size(), 36);
        QCOMPARE(describe("preset=compile-study env=line,bitseq_mlp loss=tb compile=eager", {"debug", "n_iterations"}),
                 "off/50 on/50");
        QCOMPARE(describe("preset=compile-study env=bitseq_mlp loss=tb compile=eager debug=off", {"debug"}), "off");
        QCOMPARE(
            describe("preset=tuning env=hypergrid loss=subtb compile=step debug=on", {"epsilon", "subtb_weighting"}),
            "0/ModifiedDB");
    }

    void theLibrariesPresetTiesSizesAndModes() {
        QCOMPARE(requestOf("preset=libraries").cases().size(), 3 * 7);
        QCOMPARE(describe("preset=libraries backend=gfnx",
                          {"hypergrid_ndim", "hypergrid_height", "ising_size", "bitseq_word_size", "bitseq_n_modes"}),
                 "2/8/-/-/- 4/16/-/-/- 4/32/-/-/- -/-/6/-/- -/-/10/-/- -/-/-/1/2 -/-/-/2/4");
        QCOMPARE(describe("preset=libraries env=ising ising_size=4", {"backend", "compile", "grad_clip", "n_hidden"}),
                 "native/step/off/2 torchgfn/eager/off/2 gfnx/step/off/2");
        QCOMPARE(describe("preset=libraries backend=native env=hypergrid hypergrid_height=5 compile=eager",
                          {"hypergrid_ndim", "hypergrid_height", "compile"}),
                 "2/5/eager 4/5/eager");
    }

    void gfnxHasItsOwnModeAndIsNotAmongAll() {
        QCOMPARE(describe("backend=native,gfnx", {"backend", "compile"}), "native/eager gfnx/step");
        QCOMPARE(describe("backend=gfnx compile=eager", {"compile"}), "eager");
        QCOMPARE(describe("backend=all", {"backend"}), "native torchgfn");
    }

    void largeModelsDoubleWidthsAndDepthsOnly() {
        QCOMPARE(describe("large_models=on", {"hidden_dim", "n_hidden", "hypergrid_height"}), "512/6/32");
        QCOMPARE(describe("large_models=on env=diffusion loss=db",
                          {"diffusion_logf_hidden_dim", "diffusion_logf_n_hidden", "diffusion_num_steps"}),
                 "128/5/32");
    }

    void fortyThreePairsAreValid() {
        QCOMPARE(validPairs().size(), 43);
        QVERIFY(config::whyInvalid(configOf("env=line loss=modified_db")));
        QVERIFY(!config::whyInvalid(configOf("env=graph_ring loss=modified_db")));
        QVERIFY(config::whyUnavailable(configOf("compile=step device=mps")));
    }

    void theCommandLineRepeatsTheRequest() {
        QCOMPARE(requestOf("compile=eager,step lr=3e-4").commandLine(),
                 "gfnprof run --compile eager step --device cpu --lr 3e-04");
    }

    void numbersHaveThreeSignificantDigits() {
        const std::vector<std::pair<double, std::string>> expected{
            {0.012345, "0.0123"}, {1.2, "1.20"},      {9.996, "10.0"}, {999.6, "1,000"},
            {-12345, "-12,300"},  {2e-6, "2.00e-06"}, {kNaN, "–"},     {0, "0"}};
        for (const auto& [value, shown] : expected) QCOMPARE(text::significant(value), shown);
        QCOMPARE(text::metric(999'700), "1.00M");
        QCOMPARE(text::meanCount(1024), "1,024");
        QCOMPARE(text::duration(0.0123), "12.3 ms");
    }
};

GFNPROF_SUITE(Options);

}  // namespace gfnprof::test

#include "options_test.moc"
