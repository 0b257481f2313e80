// Budgets of memory, and the statistics that show them.
#include <gmock/gmock.h>

#include <fstream>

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

TEST_P(Budgets, OneThatFitsAFrameAloneFitsABacklog) {
  const std::string budget = backend() == "cuda" ? "max-gpu-memory=" : "max-host-memory=";
  const auto fits_alone = [&](int megabytes) {
    Harness harness = with(budget + std::to_string(megabytes) + " max-frames-in-flight=1");
    for (const Data& frame : clip_) harness.push(frame);
    return harness.finish().size() == clip_.size();
  };
  int megabytes = 1;
  while (megabytes < 12 && !fits_alone(megabytes)) ++megabytes;
  Harness harness = with(budget + std::to_string(megabytes));
  play(harness, 12);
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

/// The most that has been resident since the last call.
int64_t peak_kilobytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status && word != "VmHWM:") status >> word;
  int64_t peak = 0;
  status >> peak;
  std::ofstream("/proc/self/clear_refs") << 5;
  return peak;
}

/// The meter cannot tell of what it does not see, so the system is asked.
TEST(Budget, HoldsTheProcessWhateverAFrameClaims) {
  const Data fine = resized(encode_with_openjph({.blocks = {4, 4}}).bytes, 8000, 8000);
  const Data jpeg = make_jpeg({.progressive = true});
  const Data wide = overwritten(jpeg, find_marker(jpeg, 0xFFC2) + 5, {0x1F, 0x40, 0x1F, 0x40});
  for (const auto& [factory, properties] : {std::pair<std::string, std::string>{"cudahtj2kdec", "reduce=3"},
                                            {"cudaj2kmlconvert", "width=64"},
                                            {"cudaj2k2htj2k", ""},
                                            {"cudajpeg2htj2k", ""}}) {
    const bool is_jpeg = factory == "cudajpeg2htj2k";
    Harness harness("video/x-raw; other/tensors; image/x-jpc", is_jpeg ? "image/jpeg" : kInputCaps,
                    factory.c_str(), properties + " max-host-memory=100");
    peak_kilobytes();
    const int64_t before = peak_kilobytes();
    harness.push(is_jpeg ? wide : fine);
    harness.finish();
    EXPECT_LT(peak_kilobytes() - before, 100'000) << factory;
    EXPECT_THAT(harness.complaints(), testing::HasSubstr("but max-host-memory is 100")) << factory;
  }
}

INSTANTIATE_TEST_SUITE_P(Elements, Budgets, testing::ValuesIn(all_subjects()));

}  // namespace
}  // namespace cudaj2k::test
