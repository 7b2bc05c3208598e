// The files in tests/segments were written by Kafka's classes: see
// tests/conformance/formats/WriteSamples.java.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "broker/protocol/records/batch_view.hpp"
#include "scenarios/cli/command_line.hpp"
#include "sim/kernel/random.hpp"

namespace ksim::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class DumpLog : public testing::Test {
 protected:
  static constexpr int64_t noon = 1'700'049'600'000;
  static constexpr std::string_view base_name = "00000000000000000100";

  void SetUp() override {
    std::string pattern = testing::TempDir() + "ksim-XXXXXX";
    ASSERT_NE(::mkdtemp(pattern.data()), nullptr);
    home = pattern;
  }
  void TearDown() override { fs::remove_all(home); }

  static std::string sample(const std::string& folder, const std::string& suffix = ".log") {
    return KSIM_SOURCE_DIR "/tests/segments/" + folder + "/" + std::string(base_name) + suffix;
  }
  static std::string bytes_of(const std::string& path) {
    return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
  }
  std::string save(std::string_view bytes, const std::string& suffix = ".log",
                   std::string_view stem = base_name) const {
    const fs::path path = home / (std::string(stem) + suffix);
    std::ofstream(path, std::ios::binary) << bytes;
    return path.string();
  }

  int dump(std::vector<std::string> words) {
    std::ostringstream out_stream, err_stream;
    words.insert(words.begin(), "dump-log");
    const ExitStatus status = run_command_line(words, {out_stream, err_stream});
    out = out_stream.str();
    err = err_stream.str();
    return static_cast<int>(status);
  }
  json read(const std::string& path, int status = 0) {
    EXPECT_EQ(dump({"--json", "--records", path}), status) << out << err;
    return json::parse(out)["files"][0];
  }
  // As "position: cause".
  std::vector<std::string> damage_in(std::string_view bytes, const std::string& suffix = ".log") {
    const json file = read(save(bytes, suffix), 1);
    totals = file["totals"];
    std::vector<std::string> found;
    for (const json& damage : file["damage"]) {
      found.push_back(damage["position"].dump() + ": " + damage["cause"].get<std::string>());
    }
    return found;
  }

  static json column(const json& rows, const char* name) {
    json cells = json::array();
    for (const json& row : rows) cells.push_back(row.at(name));
    return cells;
  }
  static json records_of(const json& file) {
    json records = json::array();
    for (const json& batch : file["batches"]) {
      for (const json& it : batch["records"])
        records.push_back({it["offset"], it["timestamp"], it["key"], it["value"]});
    }
    return records;
  }

  fs::path home;
  std::string out, err;
  json totals;
};

TEST_F(DumpLog, ReadsEveryFormatWithEveryCodec) {
  for (const int magic : {0, 1, 2}) {
    SCOPED_TRACE(magic);
    const auto time = [&](int64_t after_noon) { return magic == 0 ? -1 : noon + after_noon; };
    json expected = json::array();
    int64_t at = 100;
    for (const std::string codec : {"none", "gzip", "snappy", "lz4", "zstd"}) {
      if (codec == "zstd" && magic < 2) continue;
      expected.push_back({at, time(at), "key", codec});
      expected.push_back({at + 1, time(at + 1), nullptr, ""});
      expected.push_back({at + 3, time(at - 1), "gone", nullptr});
      at += 4;
    }
    if (magic > 0) {
      expected.push_back({at, time(60'000), nullptr, "first"});
      expected.push_back({at + 1, time(60'000), nullptr, "second"});
    }
    const json file = read(sample("v" + std::to_string(magic)));
    EXPECT_EQ(records_of(file), expected);
    EXPECT_EQ(file["totals"]["records"], expected.size());
    EXPECT_EQ(file["batches"].back()["log_append_time"], magic > 0);
    const json& lz4 = file["batches"][magic < 2 ? 5 : 3];  // Before v2, a plain message is one record.
    EXPECT_EQ(json({lz4["magic"], lz4["compression"], lz4["base_offset"], lz4["last_offset"], lz4["count"],
                    lz4["leader_epoch"]}),
              json({magic, "lz4", 112, 115, 3, magic < 2 ? -1 : 5}));
  }
}

TEST_F(DumpLog, ReadsValuesOfSeveralBlocksInASegmentOfMixedFormats) {
  std::string value;
  while (value.size() < 70'000) value += "0123456789";
  const json file = read(sample("large"));
  EXPECT_EQ(column(file["batches"], "magic"), json({0, 0, 0, 1, 1, 1, 2, 2, 2, 2}));
  for (const json& batch : file["batches"])
    EXPECT_TRUE(batch["records"][0]["value"] == value) << batch["position"];
}

TEST_F(DumpLog, ReadsTransactionsHeadersAndCompactedBatches) {
  const json batches = read(sample("transactions"))["batches"];
  EXPECT_EQ(column(batches, "control"), json({nullptr, "commit", nullptr, "abort", nullptr, nullptr}));
  EXPECT_EQ(column(batches, "transactional"), json({true, true, true, true, false, false}));
  EXPECT_EQ(column(batches, "producer_id"), json({7, 7, 7, 7, 8, -1}));
  EXPECT_EQ(column(batches, "base_sequence"), json({0, -1, 1, -1, 0, -1}));
  EXPECT_EQ(column(batches, "count"), json({1, 1, 1, 1, 0, 1}));
  EXPECT_EQ(batches[5]["delete_horizon"], noon + 60'000);
  EXPECT_EQ(batches[5]["records"][0]["timestamp"], noon);
  EXPECT_EQ(batches[0]["records"][0], json::parse(R"({"offset": 100, "timestamp": 1700049600100,
      "key": {"hex": "00ff1b"}, "value": "COMMIT",
      "headers": [{"key": "trace", "value": "é\"\\\n"}, {"key": "none", "value": null}]})"));
}

TEST_F(DumpLog, ReadsIndexesWithTheirPaddingAndSnapshots) {
  const json batches = read(sample("transactions"))["batches"];
  const json index = read(sample("transactions", ".index"));
  EXPECT_EQ(column(index["entries"], "offset"), json({101, 103}));
  EXPECT_EQ(column(index["entries"], "log_position"), json({batches[1]["position"], batches[3]["position"]}));
  EXPECT_EQ(index["totals"]["padding_bytes"], 48);
  EXPECT_EQ(read(sample("transactions", ".timeindex"))["entries"], json::parse(R"([
      {"position": 0, "timestamp": 1700049600101, "offset": 101},
      {"position": 12, "timestamp": 1700049600103, "offset": 103}])"));
  EXPECT_EQ(read(sample("transactions", ".txnindex"))["entries"], json::parse(R"([
      {"position": 0, "producer_id": 7, "first_offset": 102, "last_offset": 103, "last_stable_offset": 104}])"));
  EXPECT_EQ(read(sample("transactions", ".snapshot"))["entries"], json::parse(R"([
      {"position": 10, "producer_id": 7, "producer_epoch": 2, "last_sequence": 41, "last_offset": 102,
       "offset_delta": 3, "timestamp": 1700049600102, "coordinator_epoch": 9, "transaction_first_offset": 102}])"));
}

TEST_F(DumpLog, TextShowsRecordsOnlyOnRequestAndEscapesThem) {
  EXPECT_EQ(dump({KSIM_SOURCE_DIR "/tests/segments/transactions"}), 0);
  EXPECT_THAT(out,
              HasSubstr("2023-11-15T12:00:00.101Z  producer 7 epoch 2  transactional  control: commit\n"));
  EXPECT_THAT(out, HasSubstr("No damage: 2 entries, then 48 bytes of padding.\n"));
  EXPECT_THAT(out, testing::Not(HasSubstr("COMMIT")));
  EXPECT_EQ(dump({"--records", sample("transactions")}), 0);
  EXPECT_THAT(out,
              HasSubstr(R"(key="\x00\xff\x1b" value="COMMIT" header "trace"="é\"\\\n" header "none"=null)"));
  EXPECT_EQ(dump({"--summary", sample("v2")}), 0);
  EXPECT_EQ(out, sample("v2") + ": segment, 641 bytes\nNo damage: 17 records in 6 batches.\n");
}

TEST_F(DumpLog, GoesOnPastABadChecksumInEveryFormat) {
  for (const char* format : {"v0", "v1", "v2"}) {
    const json intact = read(sample(format));
    const size_t position = intact["batches"][3]["position"];
    std::string bytes = bytes_of(sample(format));
    bytes[position + 40] ^= 1;
    EXPECT_THAT(damage_in(bytes),
                ElementsAre(std::to_string(position) + ": the batch's checksum does not match its contents"));
    EXPECT_EQ(totals["batches"], intact["batches"].size() - 1);
    EXPECT_EQ(totals["unread_bytes"], 0);
  }
}

TEST_F(DumpLog, SaysWhereASegmentIsDamagedAndHow) {
  // The batches start at bytes 0, 95, 173, 267, 345 and 406.
  const std::string intact = bytes_of(sample("transactions"));
  const auto changed = [&](size_t position, char byte) {
    return std::string(intact).replace(position, 1, 1, byte);
  };
  EXPECT_THAT(damage_in(intact.substr(0, 145)),
              ElementsAre("95: the batch claims 78 bytes, but the file ends after 50"));
  EXPECT_EQ(totals["unread_bytes"], 50);
  EXPECT_THAT(damage_in(intact.substr(0, 105)), ElementsAre("95: the file ends inside a batch's header"));
  EXPECT_THAT(damage_in(intact + std::string(100'000, '\0')),
              ElementsAre(HasSubstr("480: only zeros follow")));
  EXPECT_THAT(damage_in(std::string(20, '\0') + intact), ElementsAre(HasSubstr("0: zeros stand where")));
  EXPECT_THAT(damage_in(changed(103, '\xff')), ElementsAre(HasSubstr("95: no batch can have")));
  EXPECT_THAT(damage_in(changed(111, 9)), ElementsAre("95: there is no message format v9"));
  EXPECT_EQ(totals["batches"], 5);
  EXPECT_THAT(damage_in(changed(102, 100)),
              ElementsAre("95: offset 100 is not above 100, the last of the batch at byte 0"));
  EXPECT_THAT(damage_in(changed(7, 99)), ElementsAre("0: offset 99 is below the segment's base offset 100"));

  std::string miscounted = changed(batch_layout::record_count + 3, 2);
  store_big_endian(&miscounted[batch_layout::crc], BatchView(miscounted).computed_crc());
  EXPECT_THAT(damage_in(miscounted), ElementsAre("0: the batch's record count does not match its records"));

  const std::string huge = save(changed(8, 0x20));
  fs::resize_file(huge, 1 << 30);
  EXPECT_EQ(dump({huge}), 1);
  EXPECT_THAT(out,
              HasSubstr("DAMAGE at byte 0: the batch claims 536871007 bytes, above the limit of 256 MiB"));
}

TEST_F(DumpLog, SaysWhereAnIndexOrSnapshotIsDamaged) {
  const std::string index = bytes_of(sample("transactions", ".index"));
  const std::string first = index.substr(0, 8), second = index.substr(8, 8);
  EXPECT_THAT(damage_in(second + first, ".index"),
              ElementsAre(HasSubstr("8: the entry's offset or position is not above")));
  EXPECT_THAT(damage_in(first + std::string(16, '\0') + second, ".index"),
              ElementsAre(HasSubstr("8: 16 bytes of zeros")));
  EXPECT_THAT(damage_in(index.substr(0, 11), ".index"), ElementsAre("8: the file ends inside an entry"));
  const std::string time = bytes_of(sample("transactions", ".timeindex")).substr(0, 12);
  EXPECT_THAT(damage_in(time + time, ".timeindex"), ElementsAre(HasSubstr("12: the entry's timestamp")));
  EXPECT_EQ(read(save(std::string(12, '\0') + time, ".timeindex"))["totals"]["entries"], 2);
  std::string snapshot = bytes_of(sample("transactions", ".snapshot"));
  snapshot[20] ^= 1;
  EXPECT_THAT(damage_in(snapshot, ".snapshot"), ElementsAre(HasSubstr("0: the snapshot's")));
}

TEST_F(DumpLog, RefusesUnusableInputBeforePrintingAnything) {
  const auto refusal = [&](const std::string& path) {
    EXPECT_EQ(dump({"--json", sample("v2"), path}), 2) << path;
    EXPECT_EQ(out, "");
    return err;
  };
  EXPECT_THAT(refusal(home.string()), HasSubstr("holds no segment"));
  EXPECT_THAT(refusal((home / "missing.log").string()), HasSubstr("missing.log: No such file"));
  EXPECT_THAT(refusal(save("", ".txt")), HasSubstr("must end in .log"));
  EXPECT_THAT(refusal(save("", ".index", "copy")), HasSubstr("base offset"));
  EXPECT_THAT(refusal(save("[2026-01-01 00:00:00,000] INFO started", ".log", "server")),
              HasSubstr("of a Kafka segment"));
  EXPECT_EQ(dump({save(""), save(bytes_of(sample("v1")), ".log.deleted", "copy")}), 0);
}

// ./dev fuzz searches much further.
TEST_F(DumpLog, MutatedFilesGiveValidJsonAndNoChangedRecordGoesUnreported) {
  sim::Random random(1, "mutations");
  std::vector<std::string> originals, words{"--json", "--records"};
  for (const char* folder : {"v0", "v1", "v2", "transactions"}) originals.push_back(sample(folder));
  constexpr size_t mutants = 400;
  for (size_t i = 0; i < mutants; ++i) {
    std::string bytes = bytes_of(originals[i % originals.size()]);
    for (size_t changes = 1 + random.below(3); changes > 0; --changes) {
      const auto flip = static_cast<char>(1 + random.below(255));
      char& byte = bytes[17 + random.below(bytes.size() - 17)];
      byte = static_cast<char>(byte ^ flip);
    }
    words.push_back(save(bytes, ".log", std::to_string(i)));
  }
  const auto contents = [](const json& file) {
    json records = records_of(file);
    for (json& record : records) record.erase(0);  // No checksum covers the offset.
    return records;
  };
  std::vector<json> intact(originals.size());
  std::ranges::transform(originals, intact.begin(), [&](const auto& path) { return contents(read(path)); });
  ASSERT_EQ(dump(words), 1) << err;
  const json files = json::parse(out)["files"];
  ASSERT_EQ(files.size(), mutants);
  for (size_t i = 0; i < mutants; ++i) {
    if (files[i]["damage"].empty()) {
      EXPECT_EQ(contents(files[i]), intact[i % intact.size()]) << i;
    }
  }
  words.erase(words.begin());
  EXPECT_EQ(dump(words), 1) << err;
}

}  // namespace
}  // namespace ksim::cli
