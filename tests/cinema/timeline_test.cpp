// What cinemasrc plays, and when.
#include "tests/cinema/packages.h"
#include "tests/support/edits.h"
#include "tests/support/recipes.h"

namespace cudaj2k::test {
namespace {

using testing::HasSubstr;

std::vector<int> in_a_row(const std::vector<std::vector<int>>& parts) {
  std::vector<int> all;
  for (const std::vector<int>& part : parts) all.append_range(part);
  return all;
}

std::vector<int> silence(size_t samples) { return std::vector<int>(2 * samples); }

void expect_no_gaps(const std::vector<Output>& outputs, GstClockTime end) {
  GstClockTime time = 0;
  for (const Output& output : outputs) {
    ASSERT_EQ(GST_BUFFER_PTS(output.buffer.get()), time);
    time += GST_BUFFER_DURATION(output.buffer.get());
  }
  EXPECT_EQ(time, end);
}

class Reels : public testing::Test {
 protected:
  const std::string key_ = std::string("key=") + kKey;
  const std::string frames_ = "1:2:0 1:3:0 1:4:0 1:10:0 1:11:0 1:0:0 3:9:0 3:10:0 3:11:0";
  const std::vector<int> samples_ = in_a_row(
      {samples_of(2, 2000, 8000), samples_of(2, 22000, 24000), silence(4000), samples_of(4, 12000, 18000)});
};

TEST_F(Reels, PlayInOrderWithTheirSoundInStep) {
  const Player player(four_reels(), key_);
  gint64 duration = 0;
  EXPECT_TRUE(gst_element_query_duration(player.pipeline(), GST_FORMAT_TIME, &duration));
  EXPECT_EQ(duration, 375 * GST_MSECOND);
  EXPECT_TRUE(gst_element_query_duration(player.source(), GST_FORMAT_DEFAULT, &duration));
  EXPECT_EQ(duration, 9);
  const Played played = player.play();
  EXPECT_EQ(played.frames(), frames_);
  EXPECT_TRUE(played.samples() == samples_);
  expect_no_gaps(played.pictures, 375 * GST_MSECOND);
  expect_no_gaps(played.sounds, 375 * GST_MSECOND);
  EXPECT_EQ(played.complaints, "warning: These tracks are not played: MainSubtitle\n");
}

TEST_F(Reels, SplitAnywhereIntoRangesThatJoinExactly) {
  const Player player(four_reels(), key_);
  Dice dice(1);
  for (int round = 0; round < 16; ++round) {
    const bool in_frames = round < 8;
    const int64_t edge =
        in_frames ? round + 1 : dice.between(42, 370) * GST_MSECOND + dice.between(0, 999'999);
    player.seek(in_frames ? GST_FORMAT_DEFAULT : GST_FORMAT_TIME, 0, edge);
    const Played first = player.play();
    player.seek(in_frames ? GST_FORMAT_DEFAULT : GST_FORMAT_TIME, edge);
    gint64 position = 0;
    EXPECT_TRUE(gst_element_query_position(player.pipeline(), GST_FORMAT_TIME, &position));
    const Played second = player.play();
    EXPECT_EQ(first.frames() + ' ' + second.frames(), frames_) << edge;
    EXPECT_TRUE(in_a_row({first.samples(), second.samples()}) == samples_) << edge;
    EXPECT_EQ(first.samples().size(), 4000 * first.pictures.size());
    EXPECT_EQ(position, GST_BUFFER_PTS(second.pictures.at(0).buffer.get()));
    EXPECT_TRUE(!in_frames || std::ssize(first.pictures) == edge);
  }
}

TEST_F(Reels, TakeOnlySeeksThatKeepThemInStep) {
  const Player player(four_reels(), key_);
  player.seek(GST_FORMAT_DEFAULT, 2, 6);
  EXPECT_FALSE(gst_element_seek_simple(player.pipeline(), GST_FORMAT_TIME, GST_SEEK_FLAG_NONE, 0));
  EXPECT_TRUE(gst_element_seek(player.pipeline(), 2, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_NONE,
                               0, GST_SEEK_TYPE_NONE, 0));
  const Played faster = player.play();
  EXPECT_EQ(faster.samples().size(), 4000 * faster.pictures.size());
  EXPECT_TRUE(gst_element_seek_simple(player.pipeline(), GST_FORMAT_DEFAULT, GST_SEEK_FLAG_FLUSH, 8));
  EXPECT_EQ(player.play().frames(), "3:11:0");
}

GstPadProbeReturn log_flush(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer log) {
  const GstEventType type = GST_EVENT_TYPE(gst_pad_probe_info_get_event(info));
  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
    static_cast<std::vector<std::string>*>(log)->emplace_back(gst_event_type_get_name(type));
  return GST_PAD_PROBE_OK;
}

TEST_F(Reels, FlushPictureAndSoundBeforeEitherGoesOn) {
  constexpr auto kFlushProbe =
      static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH);
  std::vector<std::string> log;
  const Player player(four_reels(), key_);
  for (const char* name : {"video", "audio"}) {
    const Ref<GstPad> pad(gst_element_get_static_pad(player.source(), name));
    gst_pad_add_probe(Ref<GstPad>(gst_pad_get_peer(pad.get())).get(), kFlushProbe, log_flush, &log, nullptr);
  }
  player.seek(GST_FORMAT_DEFAULT, 8);
  EXPECT_THAT(log, testing::ElementsAre("flush-start", "flush-start", "flush-stop", "flush-stop"));
  EXPECT_EQ(player.play().frames(), "3:11:0");
}

TEST_F(Reels, TakeSeeksAsFastAsTheyCome) {
  const Player player(four_reels(), key_);
  for (int i = 0; i < 1000; ++i)
    ASSERT_TRUE(gst_element_seek_simple(player.pipeline(), GST_FORMAT_DEFAULT, GST_SEEK_FLAG_FLUSH, i % 9));
  player.seek(GST_FORMAT_DEFAULT, 0);
  const Played played = player.play();
  EXPECT_THAT(played.complaints, testing::Not(HasSubstr("error")));
  EXPECT_EQ(played.frames(), frames_);
  EXPECT_TRUE(played.samples() == samples_);
}

TEST_F(Reels, TakeASeekBeforeTheyStart) {
  const auto on_pads = [](GstElement* source) {
    const Ref<GstPad> pad(gst_element_get_static_pad(source, "video"));
    EXPECT_TRUE(
        gst_pad_send_event(pad.get(), gst_event_new_seek(1, GST_FORMAT_DEFAULT, GST_SEEK_FLAG_FLUSH,
                                                         GST_SEEK_TYPE_SET, 8, GST_SEEK_TYPE_SET, -1)));
  };
  const Played played = Player(four_reels(), key_, on_pads).play();
  EXPECT_EQ(played.frames(), "3:11:0");
  EXPECT_TRUE(played.samples() == samples_of(4, 16000, 18000));
}

TEST_F(Reels, GiveARangeOfFramesFromTimeZero) {
  const Played played = Player(four_reels(), key_ + " first-frame=2 frame-count=2").play();
  EXPECT_EQ(played.frames(), "1:4:0 1:10:0");
  EXPECT_TRUE(played.samples() == in_a_row({samples_of(2, 6000, 8000), samples_of(2, 22000, 24000)}));
  expect_no_gaps(played.sounds, 83'333'333);
  EXPECT_THAT(Player(four_reels(), key_ + " first-frame=9").play().complaints, HasSubstr("only 9 frames"));
}

std::string resource(int asset, int entry, int duration, const std::string& more = "") {
  return tag("Resource", tag("TrackFileId", PackageFolder::id_of(asset)) +
                             tag("EntryPoint", std::to_string(entry)) +
                             tag("SourceDuration", std::to_string(duration)) + more);
}

std::string sequence(const char* kind, const char* track, const std::string& resources) {
  return tag(kind, tag("TrackId", track) + tag("ResourceList", resources));
}

TEST(Imf, RepeatsResourcesAndCutsSoundAtAnySample) {
  PackageFolder package("imf");
  package.add_picture(1, {"--rate", "30000/1001"});
  package.add_sound(2, {"--rate", "30000/1001"});
  const std::string samples = tag("EditRate", "48000 1");
  const std::string segment = tag(
      "Segment",
      tag("SequenceList",
          sequence("MainImageSequence", "a", resource(1, 7, 2, tag("RepeatCount", "2")) + resource(1, 0, 1)) +
              sequence("MainAudioSequence", "b",
                       resource(2, 9601, 7, samples + tag("RepeatCount", "3")) +
                           resource(2, 11211, 7987, samples)) +
              sequence("MainAudioSequence", "c", resource(2, 1, 8008, samples)) +
              sequence("MarkerSequence", "d", "")));
  package.add_playlist(9, tag("EditRate", "30000 1001") + tag("SegmentList", segment + segment));
  const Played played = Player(package.path()).play();
  EXPECT_EQ(played.frames(), "1:7:0 1:8:0 1:7:0 1:8:0 1:0:0 1:7:0 1:8:0 1:7:0 1:8:0 1:0:0");
  const std::vector<int> repeated = samples_of(2, 9601, 9608);
  const std::vector<int> once = in_a_row({repeated, repeated, repeated, samples_of(2, 11211, 19198)});
  EXPECT_TRUE(played.samples() == in_a_row({once, once}));
  expect_no_gaps(played.sounds, 333'666'667);
  EXPECT_THAT(played.complaints, testing::EndsWith("played: sound-track 1\n"));
  EXPECT_TRUE(Player(package.path(), "sound-track=1 first-frame=5").play().samples() ==
              samples_of(2, 1, 8009));
  EXPECT_THAT(Player(package.path(), "sound-track=2").play().complaints, HasSubstr("no sound-track 2"));
}

TEST(Stereo, GivesEitherEyeOrBothFromOneFileOrTwo) {
  PackageFolder package("stereo");
  package.add_picture(1, {"--parts", "2", "--key", kKey});
  package.add_picture(2);
  package.add_picture(3);
  const fs::path dcp = package.add_playlist(
      8, reels({asset("MainStereoscopicPicture", 1, 5, 2), asset("MainPicture", 2, 1, 1)}));
  const auto eye = [](const char* name, int number) {
    return tag(name,
               tag("TrackFileId", PackageFolder::id_of(number)) + tag("EntryPoint", std::to_string(number)));
  };
  const fs::path imf = package.add_playlist(
      9, tag("EditRate", "24 1") +
             tag("SegmentList",
                 tag("Segment", tag("SequenceList",
                                    sequence("MainImageSequence", "a",
                                             resource(0, 1, 1, eye("LeftEye", 2) + eye("RightEye", 3)))))));
  const std::string key = std::string("key=") + kKey;
  EXPECT_EQ(Player(dcp, key).play().frames(), "1:5:0 1:6:0 2:1:0");
  EXPECT_EQ(Player(dcp, key + " eye=right").play().frames(), "1:5:1 1:6:1 2:1:0");
  EXPECT_EQ(Player(imf, "eye=both").play().frames(), "2:3:0 3:4:0");
  const Player both(dcp, key + " eye=both");
  both.seek(GST_FORMAT_DEFAULT, 1, 3);
  EXPECT_EQ(both.play().frames(), "1:6:0 1:6:1 2:1:0 2:1:0");

  const std::vector<Output> decoded =
      Pipeline("cinemasrc eye=both " + key + " location=" + dcp.string() + " ! cudahtj2kdec").play();
  ASSERT_EQ(decoded.size(), 6);
  EXPECT_EQ(decoded[0].field("multiview-mode") + decoded[0].field("views"), "frame-by-frame2");
  for (size_t i = 0; i < decoded.size(); ++i) {
    EXPECT_EQ(GST_BUFFER_FLAG_IS_SET(decoded[i].buffer.get(), GST_VIDEO_BUFFER_FLAG_FIRST_IN_BUNDLE),
              i % 2 == 0);
    EXPECT_EQ(GST_BUFFER_PTS(decoded[i].buffer.get()), gst_util_uint64_scale_round(i / 2, GST_SECOND, 24));
  }
}

TEST(Track, OfFieldsOrOfNarrowRangeSaysSo) {
  PackageFolder package("fields");
  const Played fields =
      Player(package.add_picture(1, {"--parts", "2", "--frame-layout", "1", "--black", "16"}),
             "first-frame=11")
          .play();
  EXPECT_EQ(fields.frames(), "1:11:0 1:11:1");
  ASSERT_EQ(fields.pictures.size(), 1);
  const Output& frame = fields.pictures[0];
  EXPECT_EQ(frame.field("height") + ' ' + frame.field("field-order") + ' ' + frame.field("framerate") + ' ' +
                frame.field("colorimetry"),
            "32 top-field-first 24/1 2:1:7:1");
  EXPECT_EQ(Player(package.add_picture(2, {"--frame-layout", "1"}), "first-frame=5").play().frames(),
            "2:10:0 2:11:0");
}

TEST(Track, OfSoundHasItsLoudspeakersInOrder) {
  PackageFolder package("sound");
  const auto first_sample = [](const fs::path& file, const char* properties) {
    const Played played = Player(file, std::string("frame-count=1 ") + properties).play();
    return testing::PrintToString(played.samples()) + played.sounds.at(0).field("channel-mask") +
           played.complaints.substr(0, 16);
  };
  const fs::path labelled = package.add_sound(
      0, {"--channels", "10", "--labels", "L", "R", "C", "LFE", "Lss", "Rss", "VIN", "Lrs", "Rrs"});
  EXPECT_EQ(first_sample(labelled, ""), "{ 0, 1, 2, 3, 7, 8, 4, 5 }0x0000000000000c3fwarning: 2 sound");
  EXPECT_EQ(first_sample(labelled, "all-channels=true"),
            "{ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9 }0x0000000000000000");
  EXPECT_EQ(first_sample(package.add_sound(0, {"--channels", "6"}), ""),
            "{ 0, 1, 2, 3, 4, 5 }0x0000000000000c0f");
}

/// Spoils the label of the track's packet `number`.
fs::path damaged(const fs::path& file, int number) {
  Data bytes = read_file(file);
  const Data encrypted = {0x06, 0x0E, 0x2B, 0x34, 0x02, 0x04, 0x01, 0x01};
  const Data label = std::ranges::search(bytes, encrypted).empty()
                         ? Data{0x06, 0x0E, 0x2B, 0x34, 0x01, 0x02, 0x01, 0x01}
                         : encrypted;
  auto at = bytes.begin();
  for (int i = 0; i <= number; ++i) at = std::search(at + 1, bytes.end(), label.begin(), label.end());
  *at = 0;
  write_file(file, bytes);
  return file;
}

TEST(Track, ThatIsDamagedLosesOnlyThatFrameAndShiftsNothing) {
  PackageFolder package("damaged");
  const std::string key = std::string("key=") + kKey;
  for (const fs::path& file :
       {damaged(package.add_picture(1), 2), damaged(package.add_picture(2, {"--parts", "2"}), 4),
        damaged(package.add_picture(3, {"--key", kKey}), 2)}) {
    const Played played = Player(file, key + " first-frame=1 frame-count=3").play();
    const std::string seed = file.stem();
    EXPECT_EQ(played.frames(), seed + ":1:0 " + file.stem().string() + ":3:0");
    EXPECT_EQ(GST_BUFFER_PTS(played.pictures.at(1).buffer.get()), GST_SECOND / 12);
    EXPECT_THAT(played.complaints, HasSubstr("A frame is left out"));
  }
  EXPECT_THAT(
      Player(damaged(package.add_sound(4, {"--key", kKey, "--units", "30"}), 7), key).play().complaints,
      HasSubstr("damaged at sample 14000"));
}

TEST(Track, OfEncryptedSoundIsExactAtAFractionalRate) {
  const fs::path file =
      PackageFolder("ntsc").add_sound(1, {"--key", kKey, "--rate", "30000/1001", "--units", "61"});
  EXPECT_TRUE(Player(file, std::string("first-frame=90001 key=") + kKey).play().samples() ==
              samples_of(1, 90001, 97698));
}

TEST(Track, FromFfmpegHasEachOfItsSoundTracks) {
  const fs::path file = temporary("op1a.mxf");
  run_checked({"ffmpeg",  "-v",    "error", "-y",
               "-f",      "lavfi", "-i",    "color=size=64x48:rate=25:duration=0.2",
               "-f",      "lavfi", "-i",    "aevalsrc=0.25:s=48000:d=0.2",
               "-f",      "lavfi", "-i",    "aevalsrc=0.5:s=48000:d=0.2",
               "-map",    "0",     "-map",  "1",
               "-map",    "2",     "-c:v",  "jpeg2000",
               "-format", "j2k",   "-c:a",  "pcm_s24le",
               file});
  const Played played = Player(file, "sound-track=1 first-frame=2").play();
  EXPECT_EQ(played.pictures.size(), 3);
  EXPECT_TRUE(played.samples() == std::vector<int>(5760, 1 << 22));
  EXPECT_THAT(played.complaints, testing::EndsWith("played: sound-track 0\n"));
}

}  // namespace
}  // namespace cudaj2k::test
