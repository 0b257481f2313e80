// Interlaced video.
#include <gmock/gmock.h>

#include "tests/elements/harness.h"
#include "tests/support/edits.h"

namespace cudaj2k::test {
namespace {

Image woven(const Image& top, const Image& bottom) {
  Image frame;
  for (size_t c = 0; c < top.size(); ++c) {
    Plane& plane = frame.emplace_back(Plane{top[c].width, 2 * top[c].height, top[c].depth, {}});
    for (int i = 0; i < plane.width * plane.height; ++i)
      plane.samples.push_back(
          (i / plane.width % 2 == 0 ? top : bottom)[c].at(i % plane.width, i / plane.width / 2));
  }
  return frame;
}

class Fields : public testing::Test {
 protected:
  const std::vector<Stream> fields_ = make_clip({.size = {96, 32}, .depth = 10, .chroma = {2, 1}}, 5);
  const Data both_ = join({fields_[0].bytes, {0, 0}, fields_[1].bytes});
  const Image frame_ = woven(fields_[0].source, fields_[1].source);
  const std::string caps_ = std::string(kInputCaps) + ",interlace-mode=interleaved";
};

TEST_F(Fields, InOneBufferMakeOneFrame) {
  for (const std::string& memory : output_caps()) {
    const Output output = decode_one(both_, memory, caps_);
    EXPECT_TRUE(agree(output.image(), frame_, 0));
    EXPECT_EQ(output.field("interlace-mode"), "interleaved");
    EXPECT_EQ(output.field("field-order"), "top-field-first");
    const Data boxed = join({box("jp2c", fields_[1].bytes), box("jp2c", fields_[0].bytes)});
    EXPECT_TRUE(agree(
        decode_one(boxed, memory, "image/x-j2c,fields=2,field-order=bottom-field-first").image(), frame_, 0));
  }
}

TEST_F(Fields, AreCutConvertedAndResizedApart) {
  EXPECT_TRUE(
      agree(decode_one(both_, "video/x-raw,format=v210", caps_, "roi-x=10 roi-y=7 roi-height=20").image(),
            crop(frame_, 10, 6, 86, 20), 0));
  const auto halved = [&](int i) {
    return decode_with_openjph(fields_[i].bytes, crop(fields_[i].source, 0, 0, 48, 16), 1);
  };
  EXPECT_TRUE(
      agree(decode_one(both_, "video/x-raw,width=48", caps_).image(), woven(halved(0), halved(1)), 0));

  Recipe flat{.size = {96, 32}, .components = 1, .source = {{96, 32, 8, std::vector(size_t{96} * 32, 50)}}};
  const Data dark = encode_with_openjph(flat).bytes;
  std::ranges::fill(flat.source[0].samples, 200);
  const Plane resized =
      decode_one(join({dark, encode_with_openjph(flat).bytes}), "video/x-raw,width=70,height=41", caps_)
          .image()[0];
  for (int y = 0; y < 41; ++y) EXPECT_EQ(resized.at(30, y), y % 2 == 0 ? 50 : 200);
}

TEST_F(Fields, FillEveryChromaRowOf420) {
  Recipe flat{.size = {96, 243}, .chroma = {2, 1}};
  for (const int width : {96, 48, 48})
    flat.source.push_back({width, 243, 8, std::vector(size_t{243} * width, 90)});
  const Data field = encode_with_openjph(flat).bytes;
  for (const auto& [frame, properties] : {std::pair(join({field, field}), ""), {field, "roi-height=102"}}) {
    for (const std::string& memory : output_caps()) {
      EXPECT_THAT(decode_one(frame, memory + ",format=NV12", caps_, properties).image()[2].samples,
                  testing::Each(90));
    }
    const Output output = decode_one(frame, "video/x-raw,format=I420", caps_, properties);
    const Mapping bytes(output.buffer.get(), GST_MAP_READ);
    EXPECT_EQ(std::count(bytes.data(), bytes.data() + bytes.size(), 90), bytes.size());
  }
}

TEST_F(Fields, InBuffersOfTheirOwnArePairedAndALoneOneIsShownTwice) {
  for (const char* label : {"fields=2", "interlace-mode=interleaved,height=64", "interlace-mode=alternate"}) {
    Harness harness("video/x-raw", std::string("image/x-jpc,") + label);
    for (const Stream& field : fields_) harness.push(field.bytes);
    const std::vector<Output> outputs = harness.finish();
    ASSERT_EQ(outputs.size(), 3) << label;
    EXPECT_TRUE(agree(outputs[1].image(), woven(fields_[2].source, fields_[3].source), 0));
    EXPECT_EQ(outputs[1].index(), 2);
    EXPECT_EQ(GST_BUFFER_DURATION(outputs[1].buffer.get()), 2 * kPeriod);
    EXPECT_TRUE(agree(outputs[2].image(), woven(fields_[4].source, fields_[4].source), 0));
    EXPECT_THAT(harness.complaints(), testing::HasSubstr("only one field"));
  }
}

TEST_F(Fields, ThatShareACodestreamOnlyKeepTheirLabel) {
  const Output output =
      decode_one(fields_[0].bytes, "video/x-raw", caps_ + ",height=32,field-order=bottom-field-first");
  EXPECT_TRUE(agree(output.image(), fields_[0].source, 0));
  EXPECT_EQ(output.field("field-order"), "bottom-field-first");
  EXPECT_EQ(decode_one(fields_[0].bytes, "video/x-raw", caps_, "reduce=1").field("interlace-mode"),
            "progressive");
}

TEST_F(Fields, ThatShareACodestreamSurviveMj2) {
  const std::string file = temporary("shared.mj2");
  Pipeline(
      "videotestsrc num-buffers=3 ! video/x-raw,format=Y42B,width=96,height=64,interlace-mode=interleaved"
      " ! cudahtj2kenc ! mj2mux ! filesink location=" +
      file + " videotestsrc num-buffers=1")
      .play();
  for (const char* between : {"", "htj2kparse ! image/x-jpc ! "}) {
    const std::vector<Output> outputs =
        Pipeline("filesrc location=" + file + " ! qtdemux ! " + between + "cudahtj2kdec ! video/x-raw")
            .play();
    ASSERT_EQ(outputs.size(), 3) << between;
    EXPECT_EQ(outputs[2].field("height") + outputs[2].field("interlace-mode"), "64interleaved");
  }
}

TEST_F(Fields, ArePairedByTheParserAndSurviveMj2) {
  write_file(temporary("fields"), join({both_, fields_[2].bytes, fields_[3].bytes}));
  const std::string parsed = "filesrc location=" + temporary("fields").string() +
                             " ! image/x-jpc,fields=2,framerate=25/1 ! htj2kparse";
  Pipeline(parsed + " ! mj2mux ! filesink location=" + temporary("fields.mj2").string() +
           " videotestsrc num-buffers=1")
      .play();
  for (const std::string& source :
       {parsed + " ! cudahtj2kdec",
        "filesrc location=" + temporary("fields.mj2").string() + " ! decodebin"}) {
    const std::vector<Output> outputs = Pipeline(source + " ! video/x-raw").play();
    ASSERT_EQ(outputs.size(), 2);
    const int top = outputs[0].field("field-order") == "top-field-first" ? 0 : 1;  // mj2mux loses it.
    EXPECT_TRUE(agree(outputs[0].image(), woven(fields_[top].source, fields_[1 - top].source), 0));
    EXPECT_EQ(outputs[1].index(), 1);
  }
}

}  // namespace
}  // namespace cudaj2k::test
