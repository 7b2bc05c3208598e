#include "sim/disk/disk.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "sim/disk/disk_events.hpp"

namespace ksim::sim {
namespace {

using namespace std::chrono_literals;
using Files = std::map<std::string, std::string>;

struct Machine {
  explicit Machine(std::uint64_t seed = 1) : simulation(seed) {}
  ~Machine() { simulation.shut_down(); }

  // Runs `body` in a fiber for up to a second, and returns how long it took, or `forever`.
  Duration run(std::function<void()> body) {
    const Time start = simulation.now();
    took = forever;
    (host.process() != nullptr ? *host.process() : host.start()).spawn([this, start, body = std::move(body)] {
      body();
      took = simulation.now() - start;
    });
    simulation.run_for(1s);
    return took;
  }
  void lose_power(Keep keep) {
    host.power_off();
    disk.power_loss(keep);
  }
  Files files() const {
    Files all;
    disk.walk([&](const std::string& path, const File& file) { all[path] = file.read_text(); });
    return all;
  }
  FileRef write(std::string_view name, std::string_view text) {
    FileRef file = root.open_or_create_file(name);
    file->append_text(text);
    return file;
  }

  Simulation simulation;
  Host& host = simulation.add_host("machine");
  Disk disk{host};
  Directory& root = disk.root();
  Duration took{};
};

class DiskTest : public testing::Test, public Machine {};

TEST(FileContent, BehavesLikeAString) {
  Random random(1, "content");
  FileContent content;
  std::string model;
  for (int step = 0; step < 3000; ++step) {
    const std::string text(1 + random.below(9), static_cast<char>('a' + step % 26));
    const std::uint64_t position = random.below(model.size() + 1);
    const std::uint64_t choice = random.below(20);
    if (choice == 0) {
      content.truncate(position);
      model.resize(position);
    } else if (choice < 3 && position + text.size() <= model.size()) {
      content.overwrite(position, Bytes::copy_of(text));
      model.replace(position, text.size(), text);
    } else {
      const Bytes bytes = Bytes::copy_of(text);
      if (choice % 2 == 0) content.append(bytes);
      if (choice % 2 == 1) content.append_copy(bytes.span());
      model += text;
    }
    ASSERT_EQ(content.size(), model.size());
    const std::uint64_t from = random.below(model.size() + 1);
    const std::uint64_t length = random.below(model.size() - from + 1);
    ASSERT_EQ(content.read(from, length).text(), model.substr(from, length));
  }
}

TEST_F(DiskTest, FilesShareBuffersUntilOneIsDamaged) {
  const Bytes payload = Bytes::copy_of("abc");
  const FileRef first = root.create_file("first");
  const FileRef second = root.create_file("second");
  first->append(payload);
  second->append(payload);
  EXPECT_EQ(second->read(1, 2).data(), payload.data() + 1);

  std::string damaged;
  simulation.events().subscribe<DiskDamaged>([&](const Stamp&, const auto& event) { damaged += event.path; });
  disk.flip_bit(*first, 8);
  disk.cut_bytes(*second, 1);
  EXPECT_EQ(files(), (Files{{"first", "acc"}, {"second", "ab"}}));
  EXPECT_EQ(payload.text(), "abc");
  EXPECT_EQ(damaged, "firstsecond");

  disk.cut_bytes(*second, 100);
  disk.remove_file("first");
  disk.remove_file("no/such/file");
  lose_power(Keep::none);
  EXPECT_EQ(files(), (Files{{"second", ""}}));
}

TEST_F(DiskTest, FsyncKeepsTheBytesTheNameAndTheParents) {
  const FileRef file = root.open_or_create_directory("a")->open_or_create_directory("b")->create_file("c");
  file->append_text("synced");
  EXPECT_EQ(run([&] { file->sync(); }), 2ms);
  EXPECT_EQ(run([&] { file->sync(); }), 0ms);
  file->append_text(" and not");
  root.create_file("later");

  UnsyncedDataLost lost;
  simulation.events().subscribe<UnsyncedDataLost>([&](const Stamp&, const auto& event) { lost = event; });
  lose_power(Keep::none);
  EXPECT_EQ(files(), (Files{{"a/b/c", "synced"}}));
  EXPECT_EQ(disk.find_file("a/b/c"), file);
  EXPECT_EQ(lost.bytes, 8U);
  EXPECT_EQ(lost.metadata_changes, 1U);
}

TEST_F(DiskTest, FsyncDoesNotCoverWhatIsWrittenMeanwhile) {
  const FileRef file = write("file", "before");
  Timer writer(simulation, [&] { file->append_text(" during"); });
  writer.arm_after(1ms);
  run([&] { file->sync(); });
  lose_power(Keep::none);
  EXPECT_EQ(files(), (Files{{"file", "before"}}));
}

TEST_F(DiskTest, SyncingADirectoryKeepsNamesButNoBytes) {
  write("file", "text");
  EXPECT_EQ(run([&] { root.sync(); }), 2ms);
  lose_power(Keep::none);
  EXPECT_EQ(files(), (Files{{"file", ""}}));
}

TEST_F(DiskTest, PowerLossUndoesUnsyncedRenamesRemovalsAndTruncations) {
  for (const auto* name : {"cut", "new", "old", "removed"}) write(name, name);
  disk.flush_all();
  const Files before = files();
  const auto change = [&] {
    root.rename("new", "old");
    root.remove("removed");
    root.find_file("cut")->truncate(1);
    write("cut", "hop");
  };
  change();
  lose_power(Keep::none);
  EXPECT_EQ(files(), before);

  change();
  lose_power(Keep::all);
  lose_power(Keep::none);
  EXPECT_EQ(files(), (Files{{"cut", "chop"}, {"old", "new"}}));
}

TEST(PowerLoss, TearsAndReordersOnlyWhatWasNotSynced) {
  const std::string synced(5000, 's');
  const std::string written = synced + std::string(20000, 'w');
  std::set<std::string> outcomes;
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    Machine machine(seed);
    const FileRef file = machine.write("file", synced);
    machine.disk.flush_all();
    file->append_text(written.substr(synced.size()));
    machine.lose_power(Keep::random);

    const std::string left = file->read_text();
    ASSERT_TRUE(left.starts_with(synced));
    const auto hole = left.find('\0');
    ASSERT_TRUE(hole == std::string::npos || hole == synced.size() || hole % 4096 == 0);
    if (left == synced) {
      outcomes.insert("nothing");
    } else if (left == written) {
      outcomes.insert("everything");
    } else {
      outcomes.insert(left.find('w', hole) == std::string::npos ? "torn" : "reordered");
    }
  }
  EXPECT_THAT(outcomes, testing::UnorderedElementsAre("nothing", "everything", "torn", "reordered"));
}

TEST(PowerLoss, KeepsNoAppendThatFollowedAnUndoneChange) {
  std::set<Files> outcomes;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    Machine machine(seed);
    machine.root.create_file("marker");
    machine.root.create_file("data");
    machine.disk.flush_all();
    machine.root.remove("marker");
    machine.write("data", "x");
    machine.lose_power(Keep::random);
    auto files = machine.files();
    if (files["data"] != "x") files["data"].clear();
    outcomes.insert(files);
  }
  EXPECT_EQ(outcomes, (std::set<Files>{{{"data", ""}, {"marker", ""}}, {{"data", ""}}, {{"data", "x"}}}));
}

TEST_F(DiskTest, WritebackTakesEachFileAtItsAgeAndThenRests) {
  const FileRef early = write("early", "1");
  simulation.run_for(10s);
  const FileRef late = write("late", "2");
  simulation.run_for(19s);
  EXPECT_EQ(early->synced_size(), 0U);
  simulation.run_for(1s);
  EXPECT_EQ(early->synced_size(), 1U);
  EXPECT_EQ(late->synced_size(), 0U);
  simulation.run();
  EXPECT_EQ(late->synced_size(), 1U);
  EXPECT_EQ(simulation.now(), Time(40s));
}

TEST_F(DiskTest, WritebackCanBeOff) {
  disk.configure({.writeback = forever});
  write("file", "text");
  simulation.run_for(24h);
  lose_power(Keep::none);
  EXPECT_EQ(files(), Files{});
}

TEST_F(DiskTest, SlowAndStalledDisksBlockAccess) {
  EXPECT_EQ(run([&] { disk.access(); }), 0ms);
  disk.configure({.access_latency = 30ms});
  EXPECT_EQ(run([&] { disk.access(); }), 30ms);

  disk.configure({.writeback = 1ms, .stalled = true});
  const FileRef file = write("file", "text");
  EXPECT_EQ(run([&] { file->sync(); }), forever);
  EXPECT_EQ(file->synced_size(), 0U);
  disk.configure({});
  simulation.run();
  EXPECT_EQ(took, 1s);
  EXPECT_EQ(file->synced_size(), 4U);
}

TEST_F(DiskTest, AFullDiskRefusesGrowthUntilSpaceIsFreed) {
  disk.configure({.capacity = 10});
  write("big", "12345678");
  EXPECT_THROW(write("small", "abc"), IoError);
  root.remove("big");
  write("small", "abc");
  EXPECT_EQ(disk.used_bytes(), 3U);

  disk.configure({.full = true});
  EXPECT_THROW(write("small", "d"), IoError);
  EXPECT_EQ(files(), (Files{{"small", "abc"}}));
}

TEST_F(DiskTest, AFailingDiskThrows) {
  const FileRef file = write("file", "text");
  disk.configure({.failing = true});
  const Duration time = run([&] {
    EXPECT_THROW(disk.access(), IoError);
    EXPECT_THROW(file->sync(), IoError);
    EXPECT_THROW(file->append_text("more"), IoError);
    EXPECT_THROW(root.remove("file"), IoError);
  });
  EXPECT_EQ(time, 0ms);
  EXPECT_EQ(files(), (Files{{"file", "text"}}));
}

TEST_F(DiskTest, AKilledProcessKeepsItsPageCacheButWritesNoMore) {
  run([&] {
    write("file", "hello");
    const std::shared_ptr<void> on_unwind(nullptr, [&](void*) { write("file", " and goodbye"); });
    simulation.sleep(1h);
  });
  host.process()->kill();
  simulation.run_for(1s);
  EXPECT_EQ(files(), (Files{{"file", "hello"}}));
}

TEST_F(DiskTest, NothingComesBackAfterAWipe) {
  write("file", "text");
  disk.flush_all();
  root.rename("file", "other");
  disk.wipe();
  lose_power(Keep::none);
  EXPECT_EQ(files(), Files{});
}

}  // namespace
}  // namespace ksim::sim
