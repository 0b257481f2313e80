// cudahtj2kdec among stock elements.
#include <gmock/gmock.h>
#include <gst/app/app.h>

#include "tests/elements/harness.h"
#include "tests/support/edits.h"

namespace cudaj2k::test {
namespace {

using testing::HasSubstr;

void expect_clip(const std::vector<Output>& outputs, const std::vector<Stream>& clip, size_t first = 0) {
  ASSERT_EQ(outputs.size(), clip.size() - first);
  for (const Output& output : outputs) {
    EXPECT_EQ(output.index(), first);
    EXPECT_TRUE(agree(output.image(), clip[first++].source, 0));
  }
}

TEST(Pipelines, DecodebinPlaysACodestreamAndAJphFile) {
  const Stream stream = encode_with_openjph({.size = {400, 300}, .colour_transform = true});
  const Data part1 = encode_with_openjpeg({.size = {400, 300}, .colour_transform = true}).bytes;
  for (const Data& file : {stream.bytes, in_boxes(stream.bytes, colour_box(16)), part1}) {
    write_file(temporary("no-extension"), file);
    const std::vector<Output> outputs = Pipeline("filesrc location=" + temporary("no-extension").string() +
                                                 " ! decodebin ! video/x-raw,format=GBR")
                                            .play();
    ASSERT_EQ(outputs.size(), 1);
    EXPECT_TRUE(agree(outputs[0].image(), stream.source, 0));
  }
}

TEST(Pipelines, AClipPlaysIntoSystemMemoryWhenTheSinkTakesAnything) {
  const std::vector<Stream> clip = make_clip({.depth = 10, .chroma = {2, 1}}, 12);
  const std::vector<Output> outputs = Pipeline(clip_source(clip) + " ! cudahtj2kdec").play();
  expect_clip(outputs, clip);
  EXPECT_FALSE(outputs.at(0).in_cuda_memory());
}

struct SeekableClip {
  const std::vector<Stream>& clip;
  std::atomic<size_t> next = 0;

  void feed(GstAppSrc* source) {
    GstAppSrcCallbacks callbacks{};
    callbacks.need_data = [](GstAppSrc* asking, guint /*bytes*/, gpointer data) {
      auto& self = *static_cast<SeekableClip*>(data);
      const size_t index = self.next++;
      if (index < self.clip.size())
        gst_app_src_push_buffer(asking, input_buffer(self.clip[index].bytes, index));
      if (index == self.clip.size()) gst_app_src_end_of_stream(asking);
    };
    callbacks.seek_data = [](GstAppSrc* /*asking*/, guint64 time, gpointer data) -> gboolean {
      static_cast<SeekableClip*>(data)->next = time / kPeriod;
      return TRUE;
    };
    gst_app_src_set_callbacks(source, &callbacks, this, nullptr);
  }
};

TEST(Pipelines, ASeekLandsOnItsFrame) {
  const std::vector<Stream> clip = make_clip({.colour_transform = true}, 30);
  for (const std::string& caps : output_caps()) {
    SeekableClip source{clip};
    const Pipeline pipeline(
        "appsrc name=source stream-type=seekable format=time caps=image/x-jpc ! cudahtj2kdec ! " + caps);
    source.feed(GST_APP_SRC(pipeline.element("source").get()));
    gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
    for (const gint64 target : {20, 3, 11}) {
      ASSERT_EQ(gst_element_get_state(pipeline.get(), nullptr, nullptr, 60 * GST_SECOND),
                GST_STATE_CHANGE_SUCCESS);
      ASSERT_TRUE(
          gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, target * kPeriod));
    }
    expect_clip(pipeline.play(), clip, 11);
  }
}

TEST(Backend, AutoSaysOnceThatItRunsOnTheCpuAndCudaFails) {
  load_plugin();
  const Ref<GstBus> bus(gst_bus_new());
  const Ref<GstElement> decoder(
      GST_ELEMENT(gst_object_ref_sink(gst_element_factory_make("cudahtj2kdec", nullptr))));
  gst_element_set_bus(decoder.get(), bus.get());
  g_object_set(decoder.get(), "cuda-device-id", 99, nullptr);  // No machine has it.
  for (const bool first : {true, false}) {
    EXPECT_EQ(gst_element_set_state(decoder.get(), GST_STATE_PAUSED), GST_STATE_CHANGE_SUCCESS);
    EXPECT_EQ(pop_complaints(bus.get()).starts_with("warning: Running on the CPU"), first);
    gst_element_set_state(decoder.get(), GST_STATE_NULL);
  }
  GValue active = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(decoder.get()), "active-backend", &active);
  g_autofree char* name = gst_value_serialize(&active);
  EXPECT_STREQ(name, "cpu");

  gst_util_set_object_arg(G_OBJECT(decoder.get()), "backend", "cuda");
  EXPECT_EQ(gst_element_set_state(decoder.get(), GST_STATE_PAUSED), GST_STATE_CHANGE_FAILURE);
  EXPECT_THAT(pop_complaints(bus.get()), testing::AnyOf(HasSubstr("GPU"), HasSubstr("without CUDA")));
  gst_element_set_state(decoder.get(), GST_STATE_NULL);
  gst_bus_set_flushing(bus.get(), TRUE);  // Its messages hold the element.
}

class CudaNeighbours : public testing::Test {
 protected:
  void SetUp() override {
    if (output_caps().size() == 1) GTEST_SKIP() << "needs CUDA memory";
  }

  /// The GstCudaContext that an element answers a context query with.
  static Ref<GstObject> context_of(const Ref<GstElement>& element) {
    const Ref<GstPad> pad(gst_element_get_static_pad(element.get(), "src"));
    const Ref<GstQuery> query(gst_query_new_context("gst.cuda.context"));
    GstContext* context = nullptr;
    if (gst_pad_query(pad.get(), query.get())) gst_query_parse_context(query.get(), &context);
    if (context == nullptr) return nullptr;
    return Ref<GstObject>(GST_OBJECT(
        g_value_dup_object(gst_structure_get_value(gst_context_get_structure(context), "gst.cuda.context"))));
  }
};

TEST_F(CudaNeighbours, ShareTheContextAndSeeEveryFrameWhole) {
  const std::vector<Stream> clip = make_clip({.size = {1280, 720}, .colour_transform = true}, 6);
  // Converting queues reads of our buffers, which the pool then hands back to us at once.
  const Pipeline pipeline(clip_source(clip) +
                          " loop=true num-buffers=150 ! cudahtj2kdec name=decoder max-frames-in-flight=8"
                          " ! video/x-raw(memory:CUDAMemory) ! cudaconvertscale name=converter"
                          " ! video/x-raw(memory:CUDAMemory),format=RGB ! cudadownload ! video/x-raw");
  const std::vector<Output> outputs = pipeline.play();
  ASSERT_EQ(outputs.size(), 150);
  for (size_t i = 0; i < outputs.size(); ++i)
    ASSERT_TRUE(agree(outputs[i].image(), clip[i % clip.size()].source, 0)) << i;
  EXPECT_NE(context_of(pipeline.element("decoder")), nullptr);
  EXPECT_EQ(context_of(pipeline.element("decoder")), context_of(pipeline.element("converter")));
}

TEST_F(CudaNeighbours, DownloadAloneGetsCudaMemory) {
  const std::vector<Stream> clip = make_clip({.size = {250, 131}, .depth = 12, .colour_transform = true}, 12);
  const Pipeline pipeline(clip_source(clip) + " ! cudahtj2kdec name=decoder ! cudadownload ! video/x-raw");
  expect_clip(pipeline.play(), clip);
  const Ref<GstPad> pad(gst_element_get_static_pad(pipeline.element("decoder").get(), "src"));
  g_autofree char* caps = gst_caps_to_string(Ref<GstCaps>(gst_pad_get_current_caps(pad.get())).get());
  EXPECT_THAT(caps, HasSubstr("memory:CUDAMemory"));
}

}  // namespace
}  // namespace cudaj2k::test
