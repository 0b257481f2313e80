// htj2kparse, and the stock elements that carry its frames.
#include <gmock/gmock.h>

#include "cuda/codestream/boxes.h"
#include "tests/elements/harness.h"
#include "tests/support/edits.h"

namespace cudaj2k::test {
namespace {

using testing::HasSubstr;

std::string file_source(const Data& content) {
  write_file(temporary("input"), content);
  return "filesrc location=" + temporary("input").string();
}

TEST(Parser, FramesAndStampsInputThatIsCutAnywhere) {
  const std::vector<Stream> clip = make_clip({.colour_transform = true}, 5);
  Data all;
  for (const Stream& frame : clip) all = join({all, frame.bytes, {0}});
  for (const char* feed : {"", " blocksize=7 ! queue", " blocksize=100000 ! queue"}) {
    const std::vector<Output> outputs =
        Pipeline(file_source(all) + feed + " ! htj2kparse default-framerate=25/1").play();
    ASSERT_EQ(outputs.size(), clip.size()) << feed;
    for (size_t i = 0; i < clip.size(); ++i) {
      EXPECT_EQ(GST_BUFFER_PTS(outputs[i].buffer.get()), i * kPeriod);
      EXPECT_TRUE(outputs[i].bytes() == clip[i].bytes);
    }
  }
}

TEST(Parser, PlaysTheFilesThatConcatJoinsOneAfterTheOther) {
  const Data frame = encode_with_openjph({}).bytes;
  for (const Data& file : {frame, in_boxes(frame, {})}) {
    std::string sources;
    for (int i = 0; i < 3; ++i) sources += file_source(join({file, file})) + " ! joint. ";
    const std::vector<Output> outputs =
        Pipeline(sources + "concat name=joint ! htj2kparse default-framerate=25/1").play();
    ASSERT_EQ(outputs.size(), 6);
    for (size_t i = 0; i < outputs.size(); ++i) EXPECT_EQ(outputs[i].index(), i);
  }
}

TEST(Parser, DescribesTheFrameAndKeepsUpstreamsFields) {
  const Data frame = encode_with_openjph({.depth = 10, .chroma = {2, 1}}).bytes;
  const std::vector<Output> outputs =
      Pipeline(file_source(frame) +
               " ! image/x-jpc,sampling=RGB,colorimetry=bt2100-pq,pixel-aspect-ratio=2/1,framerate=50/1 ! "
               "queue ! htj2kparse")
          .play();
  g_autofree char* caps = gst_caps_to_string(outputs.at(0).caps.get());
  for (const char* field :
       {"width=(int)96", "YCbCr-4:2:2", "sYUV", "bt2100-pq", "2/1", "50/1", "alignment=(string)frame"})
    EXPECT_THAT(caps, HasSubstr(field));
}

TEST(Parser, ConvertsBetweenWrappings) {
  const Stream stream = encode_with_openjph({.colour_transform = true});
  for (const Data& input : {stream.bytes, box("jp2c", stream.bytes),
                            join({in_boxes(stream.bytes, colour_box(16)), box("xml ", Data(20, ' '))})}) {
    const auto convert = [&](const std::string& type) {
      return Pipeline(file_source(input) + " ! htj2kparse ! " + type).play().at(0).bytes();
    };
    EXPECT_TRUE(convert("identity") == input);
    EXPECT_TRUE(convert("image/x-jpc") == stream.bytes);
    EXPECT_TRUE(convert("image/x-j2c") == box("jp2c", stream.bytes));
  }
  write_file(temporary("boxed.jph"),
             Pipeline(file_source(stream.bytes) + " ! htj2kparse ! image/jp2").play().at(0).bytes());
  run_checked({"opj_decompress", "-i", temporary("boxed.jph"), "-o", temporary("boxed.pgx")});
  EXPECT_TRUE(agree(read_pgx(temporary("boxed_1.pgx")), stream.source[1], 0));
}

TEST(Parser, AFileThatItWritesKeepsColorimetryAndAlpha) {
  const Data frame = encode_with_openjph({.components = 4, .chroma = {2, 1}}).bytes;
  const Data file =
      Pipeline(file_source(frame) +
               " ! image/x-jpc,width=96,height=64,colorimetry=bt2100-pq ! queue ! htj2kparse ! image/jp2")
          .play()
          .at(0)
          .bytes();
  BoxInfo boxes;
  unwrap(file, boxes);
  EXPECT_EQ(boxes.alpha, 3);
  EXPECT_TRUE(boxes.colorimetry == (Colorimetry{9, 16, 9}));
}

TEST(Parser, ItsFilesPlayWithTheSameLabelsAndColours) {
  for (const auto& [frame, label] :
       {std::pair(encode_with_openjpeg({.chroma = {2, 1}}).bytes, "colorimetry=bt709"),
        {encode_with_openjph({}).bytes, "colorimetry=1:1:14:7,sampling=BGR"}}) {
    const std::string caps = std::string("image/x-jpc,pixel-aspect-ratio=64/45,") + label;
    const Output direct = decode_one(frame, "video/x-raw", caps);
    const Output boxed = decode_one(
        Pipeline(file_source(frame) + " ! " + caps + " ! htj2kparse ! image/jp2").play().at(0).bytes());
    EXPECT_EQ(boxed.field("colorimetry"), direct.field("colorimetry"));
    EXPECT_EQ(boxed.field("pixel-aspect-ratio"), "64/45");
    EXPECT_TRUE(agree(boxed.image(), direct.image(), 0));
  }
  const Stream bgr = encode_with_openjph({});
  EXPECT_TRUE(
      agree(decode_one(bgr.bytes, "video/x-raw", "image/x-jpc,sampling=BGR").image()[0], bgr.source[2], 0));
}

TEST(Parser, ABadFrameFromADemuxerIsNamedAndHoldsNoOtherBack) {
  load_plugin();
  const std::unique_ptr<GstHarness, void (*)(GstHarness*)> harness(gst_harness_new("htj2kparse"),
                                                                   gst_harness_teardown);
  const Ref<GstBus> bus(gst_bus_new());
  gst_element_set_bus(harness->element, bus.get());
  gst_harness_set_src_caps_str(harness.get(), kInputCaps);
  const Data good = encode_with_openjph({}).bytes;
  const Data endless = overwritten(good, find_marker(good, kSot) + kPsot, {0x70});
  const std::vector<Data> frames = {good, endless, good, overwritten(good, 1, {0}), good};
  for (size_t i = 0; i < frames.size(); ++i) gst_harness_push(harness.get(), input_buffer(frames[i], i));
  ASSERT_EQ(gst_harness_buffers_received(harness.get()), 4);
  for (const size_t index : {0, 1, 2, 4}) {
    const Output output{Ref<GstBuffer>(gst_harness_pull(harness.get())), nullptr};
    EXPECT_EQ(output.index(), index);
    EXPECT_TRUE(output.bytes() == frames[index]);
  }
  EXPECT_THAT(pop_complaints(bus.get()), HasSubstr("Skipping data"));
  gst_bus_set_flushing(bus.get(), TRUE);  // Its messages hold the element.
}

TEST(Parser, LetsDecodebinPlayFramesThatHoldTheBytesOfEoc) {
  const Stream stream = encode_with_openjph({.options = {"-com", "\xFF\xD9"}});
  const std::vector<Output> outputs =
      Pipeline(file_source(join({stream.bytes, in_boxes(stream.bytes, colour_box(18))})) +
               " ! decodebin ! video/x-raw")
          .play();
  ASSERT_EQ(outputs.size(), 2);
  EXPECT_EQ(outputs[1].format(), "Y444");
  for (const Output& output : outputs) EXPECT_TRUE(agree(output.image(), stream.source, 0));
}

TEST(Parser, SeeksInCodestreamsJoinedEndToEnd) {
  const std::vector<Stream> clip = make_clip({.colour_transform = true}, 20);
  Data all;
  for (const Stream& frame : clip) all = join({all, frame.bytes});
  const Pipeline pipeline(file_source(all) + " ! htj2kparse default-framerate=25/1 ! cudahtj2kdec roi-x=3");
  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
  for (const gint64 target : {15, 2, 11}) {
    ASSERT_EQ(gst_element_get_state(pipeline.get(), nullptr, nullptr, 60 * GST_SECOND),
              GST_STATE_CHANGE_SUCCESS);
    ASSERT_TRUE(gst_element_seek_simple(
        pipeline.get(), GST_FORMAT_TIME,
        static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE), target * kPeriod));
  }
  const std::vector<Output> outputs = pipeline.play();
  ASSERT_EQ(outputs.size(), 9);
  for (size_t i = 0; i < outputs.size(); ++i) {
    EXPECT_EQ(outputs[i].index(), 11 + i);
    EXPECT_TRUE(agree(outputs[i].image(), crop(clip[11 + i].source, 3, 0, 93, 64), 0));
  }
}

class Carrier : public testing::TestWithParam<std::pair<std::string, std::string>> {};

TEST_P(Carrier, KeepsEveryPicture) {
  const auto& [element, route] = GetParam();
  load_plugin();
  if (!Ref<GstElementFactory>(gst_element_factory_find(element.c_str()))) GTEST_SKIP() << "needs " << element;
  const std::vector<Stream> clip = make_clip({.size = {128, 96}, .depth = 10, .chroma = {2, 1}}, 6);
  for (const char* feeder : {" ! htj2kparse ! ", " ! cudahtj2kdec ! cudahtj2kenc ! "}) {
    std::string source = clip_source(clip) + feeder + element;
    if (route.empty()) {
      Pipeline(source + " ! filesink location=" + temporary("muxed").string() + " videotestsrc num-buffers=1")
          .play();
      source = "filesrc location=" + temporary("muxed").string() + " ! decodebin";
    }
    const std::vector<Output> outputs = Pipeline(source + route + " ! video/x-raw").play();
    ASSERT_EQ(outputs.size(), clip.size()) << feeder;
    for (size_t i = 0; i < clip.size(); ++i) EXPECT_TRUE(agree(outputs[i].image(), clip[i].source, 0));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Stock, Carrier,
    testing::Values(std::pair("mj2mux", ""), std::pair("mxfmux", ""), std::pair("mpegtsmux", ""),
                    std::pair("rtpj2kpay", " ! rtpj2kdepay ! htj2kparse ! cudahtj2kdec")));

}  // namespace
}  // namespace cudaj2k::test
