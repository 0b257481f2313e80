// cudajpeg2htj2k and cudaj2k2htj2k
#include <gmock/gmock.h>

#include "tests/elements/harness.h"
#include "tests/support/decode.h"
#include "tests/support/jpeg.h"
#include "tests/support/transcode.h"

namespace cudaj2k::test {
namespace {

using testing::HasSubstr;

Harness jpeg_transcoder(const std::string& downstream = "image/x-jpc", const std::string& properties = "") {
  return Harness(downstream, "image/jpeg,framerate=25/1", "cudajpeg2htj2k", properties);
}

std::string file_source(const Data& bytes, const std::string& caps) {
  write_file(temporary("source"), bytes);
  return "multifilesrc num-buffers=1 location=" + temporary("source").string() + " caps=" + caps;
}

TEST(JpegElement, GivesEachPictureItsCapsInOrderAndDropsOnlyTheBad) {
  Harness transcoder = jpeg_transcoder();
  const std::vector<std::pair<JpegRecipe, std::string>> kinds = {
      {{}, "96 sYUV YCbCr-4:2:0 1:4:7:1"},
      {{.size = {33, 9}, .sampling = {1, 1}, .progressive = true}, "33 sYUV YCbCr-4:4:4 1:4:7:1"},
      {{.sampling = {1, 1}, .as_given = true}, "96 sRGB RGB sRGB"},
      {{.components = 4}, "96 YCCK  "}};
  for (const auto& [recipe, caps] : kinds) {
    const Data jpeg = make_jpeg(recipe);
    transcoder.push(slice(jpeg, 0, jpeg.size() - 50));
    ASSERT_EQ(transcoder.push(jpeg), GST_FLOW_OK);
    const Output output = transcoder.pull();
    EXPECT_EQ(output.field("width") + ' ' + output.field("colorspace") + ' ' + output.field("sampling") +
                  ' ' + output.field("colorimetry"),
              caps);
    EXPECT_EQ(output.index() % 2, 1);
    EXPECT_TRUE(output.bytes() == from_jpeg(jpeg));
    EXPECT_THAT(transcoder.complaints(), testing::AllOf(HasSubstr("warning: Frame"), HasSubstr("cut short")));
  }
}

TEST(JpegElement, ShowsTheSourcesColoursThroughTheDecoder) {
  const Image flat = {{96, 64, 8, std::vector(96 * 64, 250)},
                      {96, 64, 8, std::vector(96 * 64, 120)},
                      {96, 64, 8, std::vector(96 * 64, 10)}};
  for (const auto& [sampling, rgb] :
       {std::pair{Pair{1, 1}, false}, {{2, 2}, false}, {{1, 2}, false}, {{4, 1}, false}, {{2, 2}, true}}) {
    const std::string source = file_source(
        make_jpeg({.sampling = sampling, .quality = 100, .as_given = rgb, .source = flat}), "image/jpeg");
    for (const char* between : {"", "image/x-jpc ! ", "image/x-jpc ! htj2kparse ! "})
      EXPECT_TRUE(
          agree(Pipeline(source + " ! cudajpeg2htj2k ! " + between + "cudahtj2kdec ! video/x-raw,format=RGB")
                    .play()
                    .at(0)
                    .image(),
                flat, 2))
          << between;
  }
  const std::string inks = file_source(make_jpeg({.components = 4, .sampling = {1, 1}}), "image/jpeg");
  EXPECT_THAT(failure_of([&] {
                Pipeline(inks + " ! cudajpeg2htj2k ! image/x-jpc ! htj2kparse ! cudahtj2kdec").play();
              }),
              HasSubstr("not grey, RGB or YCbCr"));
}

TEST(JpegElement, KeepsTheRangeOfFfmpegsVideo) {
  const std::string file = temporary("video-range.jpg");
  run_checked({"ffmpeg", "-v", "error", "-y", "-f", "lavfi", "-i", "color=white:size=96x64", "-frames:v", "1",
               "-pix_fmt", "yuv444p", "-color_range", "tv", "-strict", "-1", file});
  const std::string transcoded = file_source(read_file(file), "image/jpeg") + " ! cudajpeg2htj2k";
  const std::string saved = temporary("video-range.jph");
  write_file(saved, Pipeline(transcoded).play().at(0).bytes());
  for (const std::string& source :
       {transcoded + " ! image/x-jpc", "filesrc location=" + saved + " ! htj2kparse"})
    EXPECT_NEAR(
        Pipeline(source + " ! cudahtj2kdec ! video/x-raw,format=RGB").play().at(0).image()[1].samples[0], 255,
        1)
        << source;
  // It knows no code points, but has to see that this is YCbCr.
  run_checked({"opj_decompress", "-i", saved, "-o", temporary("video-range.ppm")});
  EXPECT_EQ(read_file(temporary("video-range.ppm")).back(), 235);
}

TEST(JpegElement, KeepsBothFieldsOfInterlacedMotionJpeg) {
  const Data top = with_segment(make_jpeg({.sampling = {2, 1}}), 0xFFE1, make_jpeg({.size = {8, 8}}));
  const Data bottom = make_jpeg({.sampling = {2, 1}, .seed = 1});
  const std::string source = file_source(join({top, Data(3), bottom}), "image/jpeg,height=128");
  const Plane luma =
      Pipeline(source + " ! cudajpeg2htj2k ! cudahtj2kdec ! video/x-raw").play().at(0).image()[0];
  ASSERT_EQ(luma.height, 128);
  const std::array fields = {decode_with_libjpeg(top)[0], decode_with_libjpeg(bottom)[0]};
  for (int y = 0; y < luma.height; ++y)
    ASSERT_TRUE(
        std::equal(&luma.samples[y * 96], &luma.samples[y * 96 + 95], &fields[y % 2].samples[y / 2 * 96]))
        << y;
}

TEST(JpegElement, PassesOnTheProfileAndTheOrientation) {
  Harness transcoder = jpeg_transcoder();
  const auto orientation = [&] {
    const Ref<GstEvent> event(gst_pad_get_sticky_event(transcoder.get()->sinkpad, GST_EVENT_TAG, 0));
    GstTagList* tags = nullptr;
    gst_event_parse_tag(event.get(), &tags);
    const char* name = "";
    gst_tag_list_peek_string_index(tags, GST_TAG_IMAGE_ORIENTATION, 0, &name);
    return std::string(name);
  };
  transcoder.push(with_icc_profile(with_segment(make_jpeg({}), 0xFFE1, exif_with_orientation(6)), {1, 2, 3}));
  EXPECT_EQ(transcoder.pull().field("icc-profile"), "010203");
  EXPECT_EQ(orientation(), "rotate-90");
  transcoder.push(make_jpeg({}));
  EXPECT_EQ(transcoder.pull().field("icc-profile"), "");
  EXPECT_EQ(orientation(), "rotate-0");
}

/// Without timestamps, the parser may learn that a file has ended only from the next.
TEST(JpegElement, ItsLabelsAndOrientationsStayWithTheirPicturesInTheParser) {
  write_file(temporary("mixed0"), make_jpeg({.sampling = {1, 1}}));
  write_file(temporary("mixed1"),
             with_segment(make_jpeg({.as_given = true}), 0xFFE1, exif_with_orientation(6)));
  write_file(temporary("mixed2"), make_jpeg({}));
  const std::string source =
      "multifilesrc caps=image/jpeg location=" + temporary("mixed%d").string() + " ! cudajpeg2htj2k ! ";
  const auto seen = [&](const std::string& rest, const char* field) {
    std::string values;
    for (const Output& output : Pipeline(source + rest).play()) values += output.field(field) + ' ';
    return values;
  };
  for (const std::string between : {"", "capssetter caps=image/jp2,alignment=none ! "})
    EXPECT_EQ(seen(between + "htj2kparse", "sampling"), "YCbCr-4:4:4 RGB-subsampled YCbCr-4:2:0 ") << between;
  EXPECT_EQ(
      seen("htj2kparse ! cudahtj2kdec ! video/x-raw,format=RGB ! videoflip video-direction=auto", "width"),
      "96 64 96 ");
}

TEST(JpegElement, ItsFilesPlayUpright) {
  const Data file =
      from_jpeg(with_segment(make_jpeg({}), 0xFFE1, exif_with_orientation(6)), {}, Wrapping::jph);
  const Pipeline pipeline(file_source(file, "image/jp2") +
                          " ! htj2kparse ! cudahtj2kdec ! videoflip video-direction=auto");
  EXPECT_EQ(pipeline.play().at(0).field("width"), "64");
}

TEST(JpegElement, ChangesItsRateOnAnExactFrameAndSurvivesAFlush) {
  const Data jpeg = make_jpeg({.size = {320, 200}});
  Harness transcoder = jpeg_transcoder();
  for (int i = 0; i < 20; ++i) transcoder.push(jpeg);
  gst_harness_push_event(transcoder.get(), gst_event_new_flush_start());
  gst_harness_push_event(transcoder.get(), gst_event_new_flush_stop(TRUE));
  while (const Ref<GstBuffer> old{gst_harness_try_pull(transcoder.get())}) continue;
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_harness_push_event(transcoder.get(), gst_event_new_segment(&segment));
  for (const char* setting : {"quality=70", "quality=0 bitrate=2000", "bitrate=0"}) {
    transcoder.set(setting);
    transcoder.push(jpeg);
  }
  const std::vector<Output> outputs = transcoder.finish();
  ASSERT_EQ(outputs.size(), 3);
  EXPECT_TRUE(outputs[0].bytes() == from_jpeg(jpeg, {.quality = 70}));
  EXPECT_NEAR(outputs[1].bytes().size(), 9850, 150);
  EXPECT_TRUE(outputs[2].bytes() == from_jpeg(jpeg));
}

TEST(JpegElement, FailsIfNothingCanBeDone) {
  const Data jpeg = make_jpeg({});
  const auto failure = [](const Data& input, const std::string& rest) {
    return failure_of(
        [&] { Pipeline(file_source(input, "image/jpeg") + " ! cudajpeg2htj2k " + rest).play(); });
  };
  EXPECT_THAT(failure(slice(jpeg, 0, 900), ""), HasSubstr("No frame could be transcoded"));
  EXPECT_THAT(failure(jpeg, "profile=imf"), HasSubstr("IMF App 2E requires"));
  EXPECT_THAT(failure(jpeg, "! image/x-jpc,width=5"), HasSubstr("error"));
}

TEST(Part1Element, KeepsLabelsTimesAndTheWrapping) {
  const Data part1 = encode_with_openjpeg({.depth = 10, .chroma = {2, 1}, .options = {"-r", "8"}}).bytes;
  const Data ht = encode_with_openjph({}).bytes;
  Harness transcoder("ANY", "image/x-jpc,framerate=25/1,colorimetry=bt2100-pq", "cudaj2k2htj2k");
  for (const Data& frame : {part1, slice(part1, 0, 500), ht, in_boxes(part1, colour_box(18))})
    transcoder.push(frame);
  const Output first = transcoder.pull();
  EXPECT_TRUE(first.bytes() == from_part1(part1));
  const std::vector<Output> rest = transcoder.finish();
  ASSERT_EQ(rest.size(), 2);
  EXPECT_TRUE(rest[0].bytes() == ht);
  EXPECT_EQ(rest[0].index(), 2);
  EXPECT_TRUE(gst_structure_has_name(gst_caps_get_structure(rest[1].caps.get(), 0), "image/jp2"));
  EXPECT_EQ(rest[1].field("colorimetry") + rest[1].field("sampling"), "bt2100-pqYCbCr-4:2:2");
  EXPECT_THAT(transcoder.complaints(), HasSubstr("Frame 1 is dropped"));
}

TEST(Part1Element, PutsWhatTheCapsSaidIntoTheBoxes) {
  Harness transcoder("image/jp2", "image/x-jpc,colorspace=sYUV,colorimetry=bt2100-pq", "cudaj2k2htj2k");
  transcoder.push(encode_with_openjpeg({.depth = 10}).bytes);
  const std::vector<Output> outputs =
      Pipeline(file_source(transcoder.pull().bytes(), "image/jp2") + " ! htj2kparse").play();
  EXPECT_EQ(outputs.at(0).field("colorimetry") + outputs.at(0).field("sampling"), "bt2100-pqYCbCr-4:4:4");
}

TEST(Part1Element, ACinemaFrameLooksTheSameAfterward) {
  const Recipe recipe{.depth = 12, .colour_transform = true, .reversible = false, .options = {"-r", "12"}};
  const std::string source =
      file_source(overwritten(encode_with_openjpeg(recipe).bytes, kRsiz, {0, 3}), "image/x-jpc");
  const auto shown = [&](const std::string& middle) {
    return Pipeline(source + middle + " ! video/x-raw").play().at(0).image();
  };
  EXPECT_TRUE(agree(shown(" ! cudaj2k2htj2k ! cudahtj2kdec"), shown(" ! cudahtj2kdec"), 0));
  EXPECT_FALSE(
      agree(shown(" ! cudaj2k2htj2k ! cudahtj2kdec"), shown(" ! cudahtj2kdec xyz-target=none"), 100));
}

}  // namespace
}  // namespace cudaj2k::test
