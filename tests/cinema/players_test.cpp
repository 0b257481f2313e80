// cinemasrc inside GStreamer's players, and in front of its autopluggers.
#include "tests/cinema/packages.h"
#include "tests/elements/cycles.h"

namespace cudaj2k::test {
namespace {

class Players : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    load_plugin();
    write_text(temporary("keys"), "11111111-2222-3333-4444-555555550003 " + std::string(kKey) +
                                      "\n11111111222233334444555555550004 " + kKey);
  }

  Ref<GstElement> make(const std::string& player) const {
    const std::string description = player + " video-sink=fakesink audio-sink=fakesink " + uri_;
    return Ref<GstElement>(GST_ELEMENT(gst_object_ref_sink(gst_parse_launch(description.c_str(), nullptr))));
  }

  const std::string folder_ = four_reels();
  const std::string keys_ = "key-file=" + temporary("keys").string();
  const std::string uri_ = "uri=\"dcp://" + folder_ + '?' + keys_ + '"';
};

TEST_F(Players, PlayToTheEnd) {
  for (const char* name : {"playbin", "playbin3"}) {
    const Ref<GstElement> player = make(name);
    gst_element_set_state(player.get(), GST_STATE_PLAYING);
    const Ref<GstMessage> end(
        gst_bus_timed_pop_filtered(Ref<GstBus>(gst_element_get_bus(player.get())).get(), 20 * GST_SECOND,
                                   static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_EOS)));
    EXPECT_TRUE(end && GST_MESSAGE_TYPE(end.get()) == GST_MESSAGE_EOS) << name;
    gst_element_set_state(player.get(), GST_STATE_NULL);
  }
}

TEST_F(Players, GiveThePictureWithTheSoundUnlinked) {
  const std::string source = "cinemasrc " + keys_ + " location=" + folder_ + " ! image/x-jpc";
  EXPECT_EQ(Pipeline(source).play().size(), 9);
  EXPECT_EQ(Pipeline(source + " ! decodebin3 ! video/x-raw").play().size(), 9);
  EXPECT_EQ(Pipeline("uridecodebin caps=video/x-raw " + uri_ + " ! video/x-raw").play().size(), 9);
}

TEST_F(Players, CyclesLeakNothing) {
  const Pipeline pipeline("cinemasrc name=source " + keys_ + " location=" + folder_ + " queue name=next");
  link_on_each_start(pipeline, "source", "next");
  expect_cycles_to_leak_nothing(pipeline, GST_SECOND / 8);
}

TEST_F(Players, StatsCountThePicturesFrames) {
  const Pipeline pipeline("cinemasrc name=source " + keys_ + " location=" + folder_ + " ! image/x-jpc");
  pipeline.play();
  EXPECT_EQ(stat_of(pipeline.element("source").get(), "frames"), 9);
  EXPECT_GT(stat_of(pipeline.element("source").get(), "parse-seconds"), 0);
}

TEST_F(Players, Playbin3StartsWhollyAndThenHearsOfBothStreams) {
  const Ref<GstElement> player = make("playbin3");
  Ref<GstElement> source;
  const auto keep = +[](GstElement*, GstElement* made, Ref<GstElement>* kept) {
    kept->reset(GST_ELEMENT(gst_object_ref(made)));
  };
  g_signal_connect(player.get(), "source-setup", G_CALLBACK(keep), &source);
  const auto streams_named = [&](const char* name) {
    const Ref<GstPad> pad(gst_element_get_static_pad(source.get(), name));
    const Ref<GstEvent> event(gst_pad_get_sticky_event(pad.get(), GST_EVENT_STREAM_COLLECTION, 0));
    g_autoptr(GstStreamCollection) collection = nullptr;
    if (event) gst_event_parse_stream_collection(event.get(), &collection);
    return collection != nullptr ? gst_stream_collection_get_size(collection) : 0;
  };
  GST_STATE_LOCK(player.get());
  gst_element_set_state(player.get(), GST_STATE_PAUSED);
  g_usleep(100'000);  // Time enough for the streams to start, were they to.
  EXPECT_EQ(streams_named("video") + streams_named("audio"), 0);
  GST_STATE_UNLOCK(player.get());
  EXPECT_EQ(gst_element_get_state(player.get(), nullptr, nullptr, 20 * GST_SECOND), GST_STATE_CHANGE_SUCCESS);
  EXPECT_EQ(streams_named("video"), 2);
  EXPECT_EQ(streams_named("audio"), 2);
  gst_element_set_state(player.get(), GST_STATE_NULL);
}

}  // namespace
}  // namespace cudaj2k::test
