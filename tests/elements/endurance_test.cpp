// Long runs: of damaged frames among good ones, and of starting and stopping.
#include <gmock/gmock.h>

#include <map>

#include "tests/elements/cycles.h"
#include "tests/elements/subjects.h"

namespace cudaj2k::test {
namespace {

constexpr Pair kEnduranceSize{200, 150};

class DamageAmongGood : public testing::TestWithParam<Subject> {
 protected:
  /// Sends runs of damaged frames, each followed by a good one. Returns how many were damaged.
  int push_runs(int runs) {
    int count = 0;
    for (; runs > 0; --runs) {
      for (int run = dice_.pick({1, 1, 2, 6}); run > 0; --run, ++count)
        push(damaged(clip_[any_frame()], dice_, 0));
      push(clip_[good_[pushed_] = any_frame()]);
    }
    return count;
  }

  void expect_good_frames() {
    while (!good_.empty()) {
      const Output output = harness_.pull();
      const auto [index, frame] = *good_.begin();
      ASSERT_LE(output.index(), index) << "a good frame is lost";
      if (output.index() < index) continue;
      ASSERT_TRUE(GetParam().content(output) == expected_[frame]) << "frame " << index << " differs";
      good_.erase(index);
    }
  }

  Harness harness_{GetParam().downstream(), GetParam().upstream(kEnduranceSize), GetParam().factory};

 private:
  int any_frame() { return dice_.between(0, static_cast<int>(clip_.size()) - 1); }

  void push(const Data& frame) {
    EXPECT_EQ(harness_.push(frame), GST_FLOW_OK) << "frame " << pushed_;
    ++pushed_;
  }

  std::vector<Data> clip_ = GetParam().clip(kEnduranceSize);
  std::vector<std::vector<int>> expected_ = results_alone(GetParam(), clip_, kEnduranceSize);
  Dice dice_{1};
  size_t pushed_ = 0;
  std::map<size_t, int> good_;  ///< Of those in flight, which frame of the clip each is.
};

TEST_P(DamageAmongGood, StopsNothingAndCostsNoNeighbour) {
  int count = 0;
  while (count < share_of(10'000) && !HasFailure()) {
    count += push_runs(40);
    expect_good_frames();
    EXPECT_THAT(harness_.complaints(), testing::Not(testing::AnyOf(testing::HasSubstr("error:"),
                                                                   testing::HasSubstr("CUDA could not"))));
  }
  EXPECT_GT(stat_of(harness_.element(), "errors"), count / 3);
}

INSTANTIATE_TEST_SUITE_P(Endurance, DamageAmongGood, testing::ValuesIn(coded_subjects()));

TEST(Endurance, AFalseSizeOrDepthChangesNoCaps) {
  constexpr size_t kSecondSsiz = 45;
  const Data good = encode_with_openjph({.size = kEnduranceSize}).bytes;
  for (const char* factory : {"cudahtj2kdec", "htj2kparse", "cudaj2k2htj2k"}) {
    Harness harness("video/x-raw; image/x-jpc", kInputCaps, factory);
    for (const Data& frame : {good, resized(good, 8392, 150), resized(good, 200, 16534),
                              overwritten(good, kSecondSsiz, {9}), good})
      ASSERT_EQ(harness.push(frame), GST_FLOW_OK);
    const std::vector<Output> outputs = harness.finish();
    ASSERT_EQ(outputs.back().index(), 4);
    for (const Output& output : outputs) {
      EXPECT_EQ(output.field("width") + 'x' + output.field("height"), "200x150");
      EXPECT_TRUE(gst_caps_is_equal(output.caps.get(), outputs[0].caps.get())) << factory;
    }
  }
}

TEST(Endurance, ALegalSizeThatDownstreamRefusesStopsOnlyAtItsFourthFrame) {
  const Data good = encode_with_openjph({.size = kEnduranceSize}).bytes;
  const Data odd = encode_with_openjph({.size = {199, 150}}).bytes;
  for (const char* factory : {"htj2kparse", "cudaj2k2htj2k"}) {
    Harness harness("image/x-jpc,width=200", kInputCaps, factory);
    for (const Data& frame : {odd, good, good, odd, odd, odd, good})
      ASSERT_EQ(harness.push(frame), GST_FLOW_OK);
    for (const size_t index : {1, 2, 6}) {
      const Output output = harness.pull();
      EXPECT_EQ(output.index(), index) << factory;
      EXPECT_EQ(GST_BUFFER_IS_DISCONT(output.buffer.get()), index != 2) << factory;
    }
    EXPECT_THAT(harness.complaints(), testing::HasSubstr("dropped: downstream refuses its format"));
    bool stopped = false;
    for (int i = 0; i < 4; ++i) stopped = harness.push(odd) == GST_FLOW_NOT_NEGOTIATED;
    harness.finish();
    EXPECT_TRUE(stopped || harness.complaints().contains("error:")) << factory;
  }
}

TEST(Endurance, FramesThatTheParserDropsKeepTheirTime) {
  const Stream good = encode_with_openjph({.size = kEnduranceSize});
  const Stream odd = encode_with_openjph({.size = {199, 150}});
  std::vector<size_t> indices;
  for (const Output& output :
       Pipeline(clip_source({odd, good, odd, odd, good, good}) + " ! htj2kparse ! image/x-jpc,width=200")
           .play())
    indices.push_back(output.index());
  EXPECT_THAT(indices, testing::ElementsAre(1, 4, 5));
}

TEST(Endurance, APixelLessInOneFieldChangesNoCodedCaps) {
  const Data good = encode_with_openjph({.size = kEnduranceSize}).bytes;
  for (const char* factory : {"htj2kparse", "cudaj2k2htj2k"}) {
    Harness harness("image/x-jpc", kInputCaps, factory);
    for (const Data& frame : {good, overwritten(good, kXsiz, big_endian(199, 4)), good}) harness.push(frame);
    for (int i = 0; i < 3; ++i) EXPECT_EQ(harness.pull().field("width"), "200") << factory;
  }
}

TEST(Endurance, HugeClaimsStopNoTensors) {
  const Data good = encode_with_openjph({}).bytes;
  const Data huge = resized(good, 18500, 18500);
  Harness harness("other/tensors", kInputCaps, "cudaj2kmlconvert");
  for (int i = 0; i < 19; ++i) ASSERT_EQ(harness.push(i % 3 == 0 ? good : huge), GST_FLOW_OK);
  EXPECT_EQ(harness.finish().size(), 7);
}

TEST(Endurance, ANewSizeIsBelievedOfASecondDamagedFrame) {
  const Data other = encode_with_openjph({.size = {300, 100}}).bytes;
  Harness harness;
  for (int i = 0; i < 2; ++i) harness.push(encode_with_openjph({}).bytes);
  for (int i = 0; i < 2; ++i) harness.push(slice(other, 0, other.size() / 2));
  const std::vector<Output> outputs = harness.finish();
  ASSERT_EQ(outputs.size(), 3);
  EXPECT_EQ(outputs[2].index(), 3);
  EXPECT_EQ(outputs[2].field("width"), "300");
  EXPECT_THAT(harness.complaints(), testing::HasSubstr("Frame 2 is dropped: it claims to be 300x100"));
}

std::string seekable_source(Subject::Input input) {
  std::string video = "videotestsrc ! video/x-raw,format=I420,width=160,height=120,framerate=25/1";
  if (input == Subject::Input::video) return video;
  if (input == Subject::Input::jpeg) return video + " ! jpegenc";
  const std::string file = temporary("cycle.mov");
  run_checked({"ffmpeg", "-v", "error", "-y", "-f", "lavfi", "-i", "testsrc=size=96x64", "-frames:v", "150",
               "-c:v", "jpeg2000", file});
  return "filesrc location=" + file + " ! qtdemux name=demuxer htj2kparse name=parser";
}

class Cycles : public testing::TestWithParam<Subject> {};

TEST_P(Cycles, LeakNothing) {
  const Pipeline pipeline(seekable_source(GetParam().input) + " ! " + GetParam().factory +
                          " name=subject ! " + GetParam().downstream());
  link_on_each_start(pipeline, "demuxer", "parser");
  expect_cycles_to_leak_nothing(pipeline, 100 * kPeriod);
  const auto stat = [&](const char* name) { return stat_of(pipeline.element("subject").get(), name); };
  EXPECT_GT(stat("peak-host-bytes"), 0);
  EXPECT_EQ(stat("gpu-bytes") + stat("host-bytes"), 0);
}

INSTANTIATE_TEST_SUITE_P(Endurance, Cycles, testing::ValuesIn(all_subjects()));

}  // namespace
}  // namespace cudaj2k::test
