// cudaj2kmlconvert. numpy_test.py judges its arithmetic.
#ifdef CUDAJ2K_TENSOR_META
#include <gst/analytics/gsttensormeta.h>
#endif

#include "tests/tensors/tensors.h"

namespace cudaj2k::test {
namespace {

using testing::HasSubstr;

Harness converter(const std::string& properties, const std::string& downstream = "other/tensors",
                  const std::string& upstream = kInputCaps) {
  return Harness(downstream, upstream, "cudaj2kmlconvert", properties);
}

GstBuffer* with_meta(GstBuffer* buffer, const std::string& fields) {
  const Ref<GstStructure> given(gst_structure_from_string(("meta," + fields).c_str(), nullptr));
  GstStructure* meta = gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, "CudaJ2kItemMeta"));
  for (int i = 0; i < gst_structure_n_fields(given.get()); ++i) {
    const char* name = gst_structure_nth_field_name(given.get(), i);
    gst_structure_set_value(meta, name, gst_structure_get_value(given.get(), name));
  }
  return buffer;
}

std::vector<uint64_t> listed(const Output& output, const char* name) {
  const GstStructure* fields =
      gst_custom_meta_get_structure(gst_buffer_get_custom_meta(output.buffer.get(), "CudaJ2kBatchMeta"));
  std::vector<uint64_t> numbers(g_value_get_uint(gst_structure_get_value(fields, "count")));
  for (guint i = 0; i < numbers.size(); ++i)
    numbers[i] = g_value_get_uint64(gst_value_array_get_value(gst_structure_get_value(fields, name), i));
  return numbers;
}

Floats floats(const Output& output) { return numbers_in<float>(output.bytes()); }

Floats joined(const std::vector<Floats>& items) {
  Floats all;
  for (const Floats& item : items) all.append_range(item);
  return all;
}

TEST(TensorElement, FillsBatchesAndLeavesOutOnlyTheBad) {
  const std::vector<Stream> clip = make_clip({}, 7);
  const Floats zeros(size_t{3} * 96 * 64);
  const auto item = [&](int i) { return arranged(clip[i].source); };
  for (const std::string& memory : tensor_caps()) {
    Harness element = converter("batch-size=3 normalization=raw", memory);
    for (const Data& frame : {clip[0].bytes, Data{1, 2, 3}, clip[2].bytes, clip[3].bytes,
                              slice(clip[4].bytes, 0, 900), clip[5].bytes, clip[6].bytes, clip[1].bytes})
      ASSERT_EQ(element.push(frame), GST_FLOW_OK);
    const std::vector<Output> outputs = element.finish();
    ASSERT_EQ(outputs.size(), 3);
    EXPECT_TRUE(near(floats(outputs[0]), joined({item(0), item(2), item(3)})));
    EXPECT_TRUE(near(floats(outputs[1]), joined({item(5), item(6), zeros})));
    EXPECT_TRUE(near(floats(outputs[2]), joined({item(1), zeros, zeros})));
    EXPECT_THAT(listed(outputs[0], "indices"), testing::ElementsAre(0, 2, 3));
    EXPECT_THAT(listed(outputs[1], "timestamps"), testing::ElementsAre(5 * kPeriod, 6 * kPeriod));
    EXPECT_EQ(outputs[1].index(), 5);
    EXPECT_EQ(GST_BUFFER_DURATION(outputs[1].buffer.get()), 2 * kPeriod);
    EXPECT_EQ(outputs[0].in_cuda_memory(), memory != "other/tensors");
    EXPECT_EQ(outputs[0].field("dimensions") + ' ' + outputs[0].field("types") + ' ' +
                  outputs[0].field("framerate") + ' ' + outputs[0].field("format") + ' ' +
                  outputs[0].field("num_tensors"),
              "96:64:3:3 float32 25/3 static 1");
    EXPECT_THAT(element.complaints(),
                testing::AllOf(HasSubstr("Frame 1 is dropped"), HasSubstr("Frame 4 is dropped")));
#ifdef CUDAJ2K_TENSOR_META
    const GstTensor* tensor = gst_tensor_meta_get(gst_buffer_get_tensor_meta(outputs[0].buffer.get()), 0);
    EXPECT_THAT(std::vector(tensor->dims, tensor->dims + tensor->num_dims),
                testing::ElementsAre(3, 3, 64, 96));
    EXPECT_EQ(gst_buffer_peek_memory(tensor->data, 0), gst_buffer_peek_memory(outputs[0].buffer.get(), 0));
#endif
  }
}

TEST(TensorElement, TakesEachBuffersCropFlipAndIndex) {
  const Stream stream = encode_with_openjph({});
  Harness element =
      converter("layout=nhwc normalization=integer", "other/tensors,dimensions=(string)3:21:10:3");
  GstBuffer* cropped = input_buffer(stream.bytes, 0);
  GstVideoCropMeta* crop_meta = gst_buffer_add_video_crop_meta(cropped);
  *crop_meta = {crop_meta->meta, 3, 5, 21, 10};
  gst_harness_push(element.get(), cropped);
  for (const char* fields : {"roi-x=70,roi-y=1,roi-width=21,roi-height=10,flip-x=true,index=77", "roi-x=96",
                             "roi-x=75,roi-y=54,flip-y=true,index=(guint64)5000000000"})
    gst_harness_push(element.get(), with_meta(input_buffer(stream.bytes, 1), fields));
  const Output output = element.pull();
  EXPECT_TRUE(near(numbers_in<uint8_t>(output.bytes()),
                   joined({arranged(crop(stream.source, 3, 5, 21, 10), {true}),
                           arranged(crop(stream.source, 70, 1, 21, 10), {true, true}),
                           arranged(crop(stream.source, 75, 54, 21, 10), {true, false, true})})));
  EXPECT_THAT(listed(output, "indices"), testing::ElementsAre(0, 77, 5'000'000'000));
  EXPECT_THAT(element.complaints(), HasSubstr("is outside the 96x64 picture"));
}

TEST(TensorElement, ResizesOrCropsAsTheDecoderWould) {
  const Stream stream = encode_with_openjph({.size = {300, 200}, .colour_transform = true});
  const auto result = [&](const std::string& properties) {
    Harness element = converter("normalization=raw " + properties);
    element.push(stream.bytes);
    return floats(element.pull());
  };
  EXPECT_TRUE(near(result("width=224 height=224"), arranged(decode(stream.bytes, {}, 224, 224).image), 0.51));
  EXPECT_TRUE(near(result("width=60 height=60 fit=resize-crop"),
                   arranged(decode(stream.bytes, {{50, 0, 200, 200}}, 60, 60).image), 0.51));
  EXPECT_TRUE(near(result("width=60 height=60 fit=crop"), arranged(crop(stream.source, 120, 70, 60, 60))));
  EXPECT_TRUE(near(result("width=75"), arranged(decode_whole(stream.bytes, 2))));
  EXPECT_TRUE(
      near(result("reduce=1 roi-x=100"), arranged(crop(decode_whole(stream.bytes, 1), 50, 0, 100, 100))));
}

TEST(TensorElement, KeepsABatchsShapeUntilThatWouldLoseSomething) {
  const std::vector<Recipe> recipes = {{.components = 1},
                                       {.size = {50, 70}, .components = 1},
                                       {},
                                       {.components = 1},
                                       {.components = 1, .depth = 12, .is_signed = true},
                                       {}};
  const auto kinds = [&](const std::string& properties, const std::string& downstream = "other/tensors") {
    Harness element = converter("normalization=integer " + properties, downstream);
    for (const Recipe& recipe : recipes) element.push(encode_with_openjph(recipe).bytes);
    std::string text;
    for (const Output& output : element.finish())
      text += output.field("dimensions") + ' ' + output.field("types") + " x" +
              std::to_string(listed(output, "indices").size()) + "; ";
    return text + element.complaints();
  };
  EXPECT_EQ(kinds("batch-size=8"), "96:64:1:8 uint8 x2; 96:64:3:8 uint8 x2; 96:64:3:8 int16 x2; ");
  EXPECT_THAT(kinds(""),
              testing::StartsWith("96:64:1:1 uint8 x1; 50:70:1:1 uint8 x1; 96:64:3:1 uint8 x1; 96:64:1:1"));
  EXPECT_EQ(kinds("", "other/tensors,dimensions=(string)8:8:3:6,types=uint16"),
            "8:8:3:6 uint16 x5; warning: Frame 4 is dropped: uint16 cannot hold its samples\n");
}

/// That the decoder can show in a format.
Data frame_for(const std::string& format, bool ragged) {
  static const std::array with_alpha = {
      encode_with_openjph({.size = {504, 18}, .components = 4, .depth = 16}).bytes,
      encode_with_openjph({.size = {251, 19}, .components = 4, .depth = 16}).bytes};
  if (format.contains("GRAY"))
    return encode_with_openjph({.size = {504, 18}, .components = 1, .depth = 16}).bytes;
  if (format.ends_with("YUV9") || format.ends_with("Y41B"))
    return encode_with_openjph({.size = {504, 20}, .chroma = {4, format.ends_with("YUV9") ? 4 : 1}}).bytes;
  return with_alpha[ragged ? 1 : 0];
}

TEST(TensorElement, GivesTheSameFromEveryVideoFormatAsFromItsCodestream) {
  Dice dice(7);
  for (const std::string& format : all_formats()) {
    const Output video = decode_one(frame_for(format, dice.one_in(4)), format);
    g_autofree char* caps = gst_caps_to_string(video.caps.get());
    Harness encoder("image/x-jpc", caps, "cudahtj2kenc", "levels=0");
    gst_harness_push(encoder.get(), gst_buffer_ref(video.buffer.get()));
    const Output coded = encoder.pull();
    g_autofree char* coded_caps = gst_caps_to_string(coded.caps.get());
    for (const std::string& part :
         {std::string(), as_properties(random_region(dice, {251, 18})), std::string("width=100 height=7")}) {
      const std::string properties = part + " normalization=raw layout=" + dice.pick({"nchw", "nhwc"});
      Harness from_video = converter(properties, tensor_caps().back(), caps);
      Harness from_codestream = converter(properties, "other/tensors", coded_caps);
      gst_harness_push(from_video.get(), gst_buffer_ref(video.buffer.get()));
      gst_harness_push(from_codestream.get(), gst_buffer_ref(coded.buffer.get()));
      EXPECT_TRUE(near(floats(from_video.pull()), floats(from_codestream.pull()), 0.02))
          << format << ' ' << properties;
    }
  }
}

TEST(TensorElement, AfterTheDecoderStillKnowsDepthSignAndGrey) {
  const std::vector<Stream> clip = make_clip({.components = 1, .depth = 11, .is_signed = true}, 1);
  for (const std::string& middle :
       {output_caps().back(), std::string("video/x-raw,format=RGBA64_LE"),
        std::string("videoflip method=rotate-180 ! videoflip method=rotate-180")}) {
    const std::vector<Output> outputs = Pipeline(clip_source(clip) + " ! cudahtj2kdec ! " + middle +
                                                 " ! cudaj2kmlconvert normalization=integer")
                                            .play();
    EXPECT_TRUE(near(numbers_in<int16_t>(outputs.at(0).bytes()), arranged(clip[0].source))) << middle;
  }
}

TEST(TensorElement, KeepsIndicesWhenOurOtherElementsDropAFrame) {
  std::vector<Stream> clip = make_clip({}, 4);
  clip[1].bytes.resize(20);
  for (const char* before : {"cudahtj2kdec", "cudaj2k2htj2k", "cudaj2k2htj2k ! cudahtj2kdec"})
    EXPECT_THAT(
        listed(Pipeline(clip_source(clip) + " ! " + before + " ! cudaj2kmlconvert batch-size=4").play().at(0),
               "indices"),
        testing::ElementsAre(0, 2, 3))
        << before;
}

TEST(TensorElement, TakesNoShapeFromAPictureThatItDrops) {
  Harness element = converter("batch-size=2 normalization=mean-std mean=<0,0,0> std=<1,1,1>");
  element.push(slice(encode_with_openjph({.size = {200, 100}}).bytes, 0, 900));
  for (const int components : {1, 3}) element.push(encode_with_openjph({.components = components}).bytes);
  EXPECT_EQ(element.pull().field("dimensions"), "96:64:3:2");
}

TEST(TensorElement, WeavesTwoFieldsAndFlipsThem) {
  const std::vector<Stream> fields = make_clip({.size = {40, 8}, .components = 1}, 2);
  Harness element = converter("normalization=raw", "other/tensors", "image/x-jpc,fields=2");
  gst_harness_push(element.get(),
                   with_meta(input_buffer(join({fields[0].bytes, fields[1].bytes}), 0), "flip-y=true"));
  const Floats numbers = floats(element.pull());
  ASSERT_EQ(numbers.size(), 40 * 16);
  for (int i = 0; i < 40 * 16; ++i)
    ASSERT_EQ(numbers[i], fields[1 - i / 40 % 2].source[0].at(i % 40, 7 - i / 80));
}

TEST(TensorElement, AFlushForgetsTheOpenBatch) {
  const std::vector<Stream> clip = make_clip({}, 2);
  Harness element = converter("batch-size=2 normalization=raw");
  element.push(clip[0].bytes);
  gst_harness_push_event(element.get(), gst_event_new_flush_start());
  gst_harness_push_event(element.get(), gst_event_new_flush_stop(TRUE));
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_harness_push_event(element.get(), gst_event_new_segment(&segment));
  for (int i = 0; i < 2; ++i) element.push(clip[1].bytes);
  EXPECT_TRUE(near(floats(element.pull()), joined({arranged(clip[1].source), arranged(clip[1].source)})));
}

TEST(TensorElement, NamesWhatIsWrongWithItsSettings) {
  const std::string source = clip_source(make_clip({}, 2)) + " ! cudaj2kmlconvert ";
  for (const auto& [rest, cause] : std::vector<std::pair<std::string, std::string>>{
           {"normalization=mean-std mean=<0.5,0.5> std=<1.0,1.0,1.0>",
            "mean needs a value for each of the 3 channels"},
           {"normalization=mean-std mean=<0,0,0> std=<1,0,1>", "std must not be zero"},
           {"normalization=mean-std mean=<0.0,(double)inf,0.0> std=<1,1,1>", "mean must be finite"},
           {"! other/tensors,types=uint8", "none of the floats"},
           {"! other/tensors,dimensions=(string)3:224:224:1", "not 224"},
           {"! other/tensors,dimensions=(string)0:224:3:1", "positive"},
           {"width=8000 height=8000 batch-size=100", "past the limit"},
           {"roi-x=500", "is outside"}}) {
    const Pipeline pipeline(source + rest);
    EXPECT_THAT(failure_of([&] { pipeline.play(); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace cudaj2k::test
