// Budgets of memory, and the statistics that show them.
#include <gmock/gmock.h>

#include "tests/elements/subjects.h"

namespace cudaj2k::test {
namespace {

class Budgets : public testing::TestWithParam<Subject> {
 protected:
  static constexpr Pair kSize{400, 300};

  static Harness with(const std::string& properties) {
    return Harness(GetParam().downstream(), GetParam().upstream(kSize), GetParam().factory, properties);
  }

  /// Sends a backlog, and expects each frame to come out as it does alone.
  void play(Harness& harness, size_t frames) const {
    const auto expected = results_alone(GetParam(), clip_, kSize);
    for (size_t i = 0; i < frames; ++i) ASSERT_EQ(harness.push(clip_[i % clip_.size()]), GST_FLOW_OK);
    const std::vector<Output> outputs = harness.finish();
    EXPECT_EQ(harness.complaints(), "");
    ASSERT_EQ(outputs.size(), frames);
    for (size_t i = 0; i < frames; ++i)
      ASSERT_TRUE(GetParam().content(outputs[i]) == expected[i % clip_.size()]) << i;
  }

  std::vector<Data> clip_ = GetParam().clip(kSize);
};

TEST_P(Budgets, ASmallOneGivesTheSameFrames) {
  constexpr double kBytes = 12e6;
  const size_t frames = backend() == "cuda" ? 300 : 12;
  Harness free = with("");
  Harness bound = with("max-gpu-memory=12 max-host-memory=12");
  play(free, frames);
  play(bound, frames);
  EXPECT_GT(stat_of(free.element(), "peak-gpu-bytes") + stat_of(free.element(), "peak-host-bytes"), kBytes);
  EXPECT_LE(stat_of(bound.element(), "peak-gpu-bytes"), kBytes);
  EXPECT_LE(stat_of(bound.element(), "peak-host-bytes"), kBytes);
}

TEST_P(Budgets, OneTooSmallForAFrameIsNamed) {
  const std::string budget = backend() == "cuda" ? "max-gpu-memory" : "max-host-memory";
  Harness harness = with(budget + "=1");
  for (int i = 0; i < 8 && harness.push(clip_[0]) == GST_FLOW_OK;) ++i;
  EXPECT_TRUE(harness.finish().empty());
  EXPECT_THAT(harness.complaints(), testing::ContainsRegex("error: [^\n]*MB, but " + budget + " is 1\n"));
}

TEST_P(Budgets, StatsCountFramesAndTimeStagesOnlyIfAsked) {
  const std::string factory = GetParam().factory;
  const bool codes = GetParam().output == "image/x-jpc";
  for (const bool timed : {false, true}) {
    Harness harness = with(timed ? "time-stages=true" : "");
    play(harness, 3);
    const auto stat = [&](const char* name) { return stat_of(harness.element(), name); };
    EXPECT_EQ(stat("frames"), 3);
    EXPECT_EQ(stat("errors"), 0);
    EXPECT_DOUBLE_EQ(stat("batches") * stat("mean-batch"), 3);
    EXPECT_GE(stat("largest-batch"), stat("mean-batch"));
    for (const char* stage : {"parse-seconds", "upload-seconds", "blocks-seconds"})
      EXPECT_EQ(stat(stage) > 0, timed) << stage;
    EXPECT_EQ(stat("wavelet-seconds") > 0, timed && factory != "cudaj2k2htj2k");
    EXPECT_EQ(stat("packets-seconds") > 0, timed && codes);
    EXPECT_EQ(stat("download-seconds") > 0,
              timed && (codes || (backend() == "cuda" && !GetParam().cuda_memory)));
  }
}

INSTANTIATE_TEST_SUITE_P(Elements, Budgets, testing::ValuesIn(all_subjects()));

}  // namespace
}  // namespace cudaj2k::test
