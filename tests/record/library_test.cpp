#include "record/library.h"

#include <QTemporaryDir>
#include <fstream>

#include "support/cases.h"
#include "support/suite.h"

namespace gfnprof::test {

class LibraryTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> folder_;

    Library library() const { return Library(folder_->path().toStdString()); }
    std::unique_ptr<JournalWriter> begin(const std::string& id) const {
        auto journal = library().begin({id, timestamp(), configOf("")});
        journal->append(Iteration{false, 4});
        return journal;
    }
    void appendBytes(const std::string& file, const char* bytes) const {
        std::ofstream(library().folder() / file, std::ios::app) << bytes;
    }

private Q_SLOTS:
    void init() { folder_ = std::make_unique<QTemporaryDir>(); }

    void aRunIsRunningOnlyWhileItsWriterLives() {
        auto journal = begin("a");
        QCOMPARE(library().load("a").status, Status::Running);
        journal.reset();
        QCOMPARE(library().load("a").status, Status::Interrupted);
        QCOMPARE(library().list().runs.at(0).summary.medianMs, 4.0);
    }

    void aLineCutShortAndUnknownEventsAreLeftOut() {
        begin("a");
        appendBytes("a/events.jsonl", "{\"event\": \"future\"}\n{\"event\": \"iteration\", \"ms\": 1");
        QCOMPARE(library().load("a").timed.ms, std::vector{4.0});
    }

    void aDamagedRunHidesNoOther() {
        begin("a");
        begin("b");
        appendBytes("a/events.jsonl", "garbage\n");
        const Listing listing = library().list();
        QCOMPARE(listing.runs.size(), 1);
        GFNPROF_VERIFY_CONTAINS(QString::fromStdString(listing.problems.at(0)), "events.jsonl, line 3");
    }

    void theSummaryIsOnlyACache() {
        begin("a")->append(Finished{});
        library().cacheSummary(library().load("a"));
        QVERIFY(library().list().runs.at(0).brief);
        appendBytes("a/summary.json", "garbage");
        QCOMPARE(library().list().runs.at(0).summary.medianMs, 4.0);
    }

    void anIdIsNeverAPath() {
        begin("a");
        QVERIFY(library().contains("a"));
        QVERIFY(!library().contains("a/../a"));
        QVERIFY(!Library(library().folder() / "a").contains("."));
    }

    void writingThroughALinkKeepsTheLink() {
        const auto target = library().folder() / "target";
        const auto link = library().folder() / "link";
        writeFileAtomically(target, "old");
        std::filesystem::create_symlink(target, link);
        writeFileAtomically(link, "new");
        QCOMPARE(readFile(target), "new");
    }
};

GFNPROF_SUITE(Library);

}  // namespace gfnprof::test

#include "library_test.moc"
