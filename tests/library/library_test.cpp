#include "library/curation.h"
#include "library/follower.h"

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

    static bool isEmpty(const LibraryNews& news) {
        return news.runs.empty() && news.growth.empty() && news.removed.empty() && news.notes.empty() &&
               news.problems.empty();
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
        writeFileAtomically(library().journalOf("a"), "garbage\n");
        const Listing listing = library().list();
        QCOMPARE(listing.runs.at(0).stateText() + " " + listing.runs.at(1).stateText(), "damaged interrupted");
        GFNPROF_VERIFY_CONTAINS(QString::fromStdString(listing.runs[0].reason), "events.jsonl, line 1");
    }

    void theLoserOfTwoStartsWithOneIdIsToldSo() {
        const auto winner = begin("a");
        GFNPROF_VERIFY_CONTAINS(errorOf([&] { begin("a"); }), "Another process has just started a run called a.");
        QCOMPARE(Library(library().folder() / "a").names(), std::vector<std::string>{"events.jsonl"});
    }

    void theIndexFollowsTheJournal() {
        begin("a");
        QCOMPARE(library().list().runs.at(0).summary.medianMs, 4.0);
        QCOMPARE(library().list().runs.at(0).config, configOf(""));
        appendBytes("a/events.jsonl", "{\"event\": \"iteration\", \"ms\": 6}\n");
        QCOMPARE(library().list().runs.at(0).summary.medianMs, 5.0);
    }

    void aRunningRunCannotBeDeleted() {
        const auto journal = begin("a");
        GFNPROF_VERIFY_CONTAINS(errorOf([&] { deleteRun(library(), "a"); }), "while it is running");
    }

    void aFollowerGetsEachEventOnce() {
        LibraryFollower follower(library());
        QVERIFY(isEmpty(follower.poll()));

        auto journal = begin("other");
        const LibraryNews first = follower.poll();
        QCOMPARE(first.runs.size(), 1);
        QCOMPARE(first.runs[0].id, "other");
        QCOMPARE(first.runs[0].timed.ms, std::vector{4.0});

        appendBytes("other/events.jsonl", R"({"event": "iteration", "ms": 1)");
        QVERIFY(isEmpty(follower.poll()));
        appendBytes("other/events.jsonl", "2}\n");
        journal.reset();
        const std::vector<Event> events = follower.poll().growth.at(0).events;
        QCOMPARE(events.size(), 2);
        QCOMPARE(std::get<Iteration>(events[0]).ms, 12.0);
        QCOMPARE(std::get<Finished>(events[1]).status, Status::Interrupted);
        QVERIFY(isEmpty(follower.poll()));
    }

    void aRunThatIsReadAnewDoesNotAlsoGrow() {
        LibraryFollower follower(library());
        const auto journal = begin("a");
        QCOMPARE(follower.poll().runs.size(), 1);
        journal->append(Iteration{false, 6});
        library().giveNotice("a");
        const LibraryNews news = follower.poll();
        QCOMPARE(news.runs.at(0).timed.ms, (std::vector{4.0, 6.0}));
        QVERIFY(news.growth.empty());
    }

    void aSilentWriterWithoutALockMayComeBack() {
        LibraryFollower follower(library());
        std::filesystem::create_directory(library().folder() / "a");
        appendBytes("a/events.jsonl", "");
        QVERIFY(isEmpty(follower.poll()));
        appendBytes("a/events.jsonl", R"({"event": "started", "format": "gfnprof-events", "version": 1})"
                                      "\n");
        QCOMPARE(follower.poll().runs.at(0).status, Status::Running);
        std::filesystem::last_write_time(library().journalOf("a"),
                                         std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
        QCOMPARE(std::get<Finished>(follower.poll().growth.at(0).events.at(0)).status, Status::Interrupted);
        appendBytes("a/events.jsonl", R"({"event": "iteration", "ms": 3})"
                                      "\n");
        const Run back = follower.poll().runs.at(0);
        QCOMPARE(back.status, Status::Running);
        QCOMPARE(back.timed.ms, std::vector{3.0});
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
