// Order, time, events and faults while many frames are in flight.
#include <gmock/gmock.h>

#include "tests/elements/harness.h"
#include "tests/support/edits.h"

namespace cudaj2k::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::vector<Stream>& clip() {
  static const std::vector<Stream> frames = make_clip({.size = {320, 200}, .colour_transform = true}, 7);
  return frames;
}

const Stream& frame(size_t index) { return clip()[index % clip().size()]; }

void push_frames(Harness& harness, size_t first, size_t end) {
  for (size_t i = first; i < end; ++i)
    ASSERT_EQ(gst_harness_push(harness.get(), input_buffer(frame(i).bytes, i)), GST_FLOW_OK);
}

void expect_frames(std::span<const Output> outputs, size_t first, size_t end) {
  ASSERT_EQ(outputs.size(), end - first);
  for (const Output& output : outputs) {
    EXPECT_EQ(output.index(), first);
    EXPECT_EQ(GST_BUFFER_DURATION(output.buffer.get()), kPeriod);
    EXPECT_TRUE(agree(output.image(), frame(first++).source, 0));
  }
}

void send_segment(Harness& harness, size_t first_frame) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = segment.time = first_frame * kPeriod;
  gst_harness_push_event(harness.get(), gst_event_new_segment(&segment));
}

class Flow : public testing::TestWithParam<std::string> {
 protected:
  Harness harness_{GetParam()};
};

TEST_P(Flow, KeepsOrderAndTimestampsAndDrainsAtTheEnd) {
  push_frames(harness_, 0, 400);
  expect_frames(harness_.finish(), 0, 400);
  EXPECT_EQ(harness_.complaints(), "");
}

TEST_P(Flow, FramesLeaveWithoutMoreInput) {
  for (const size_t count : {1, 5}) {
    push_frames(harness_, count, 2 * count);
    for (size_t i = count; i < 2 * count; ++i) EXPECT_EQ(harness_.pull().index(), i);
  }
}

TEST_P(Flow, MaxFramesInFlightIsKept) {
  g_object_set(harness_.element(), "max-frames-in-flight", 2, nullptr);
  for (size_t i = 0; i < 30; ++i) {
    push_frames(harness_, i, i + 1);
    EXPECT_GE(gst_harness_buffers_received(harness_.get()), i);
  }
}

TEST_P(Flow, MetasStayOnTheirFrames) {
  for (guint i = 0; i < 24; ++i) {
    GstBuffer* buffer = input_buffer(frame(i).bytes, i);
    gst_buffer_add_video_time_code_meta_full(buffer, 25, 1, nullptr, GST_VIDEO_TIME_CODE_FLAGS_NONE, 1, 2, 3,
                                             i, 0);
    const std::array<guint8, 3> caption = {0xFC, static_cast<guint8>(i), 0};
    if (i % 2 == 0)
      gst_buffer_add_video_caption_meta(buffer, GST_VIDEO_CAPTION_TYPE_CEA708_RAW, caption.data(),
                                        caption.size());
    gst_harness_push(harness_.get(), buffer);
  }
  for (guint i = 0; i < 24; ++i) {
    const Output output = harness_.pull();
    const GstVideoTimeCodeMeta* timecode = gst_buffer_get_video_time_code_meta(output.buffer.get());
    const GstVideoCaptionMeta* caption = gst_buffer_get_video_caption_meta(output.buffer.get());
    ASSERT_NE(timecode, nullptr);
    EXPECT_EQ(timecode->tc.frames, i);
    EXPECT_EQ(caption != nullptr ? caption->data[1] : 99, i % 2 == 0 ? i : 99);
  }
}

TEST_P(Flow, AFlushForgetsTheFramesInFlight) {
  for (size_t round = 0; round < 10; ++round) {
    push_frames(harness_, 0, 20);
    gst_harness_push_event(harness_.get(), gst_event_new_flush_start());
    gst_harness_push_event(harness_.get(), gst_event_new_flush_stop(TRUE));
    while (gst_harness_buffers_in_queue(harness_.get()) > 0) harness_.pull();
    send_segment(harness_, 0);
  }
  push_frames(harness_, 100, 120);
  expect_frames(harness_.finish(), 100, 120);
}

TEST_P(Flow, ADrainQueryAGapAndASegmentWaitForEarlierFrames) {
  push_frames(harness_, 0, 20);
  gst_pad_peer_query(harness_.get()->srcpad, Ref<GstQuery>(gst_query_new_drain()).get());
  EXPECT_EQ(gst_harness_buffers_received(harness_.get()), 20);
  push_frames(harness_, 20, 40);
  gst_harness_push_event(harness_.get(), gst_event_new_gap(40 * kPeriod, kPeriod));
  EXPECT_EQ(gst_harness_buffers_received(harness_.get()), 40);
  push_frames(harness_, 40, 60);
  send_segment(harness_, 60);
  push_frames(harness_, 60, 80);
  expect_frames(harness_.finish(), 0, 80);
}

TEST_P(Flow, LateFramesAreDropped) {
  push_frames(harness_, 0, 1);
  harness_.pull();
  gst_harness_push_upstream_event(harness_.get(),
                                  gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, -1, 30 * kPeriod));
  // Late frames are not even parsed, so this one draws no complaint.
  gst_harness_push(harness_.get(), input_buffer({1, 2, 3}, 1));
  push_frames(harness_, 2, 50);
  expect_frames(harness_.finish(), 30, 50);
  EXPECT_EQ(harness_.complaints(), "");
}

TEST_P(Flow, LateFramesAreKeptWithoutQos) {
  g_object_set(harness_.element(), "qos", FALSE, nullptr);
  gst_harness_push_upstream_event(harness_.get(),
                                  gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, -1, 30 * kPeriod));
  push_frames(harness_, 0, 10);
  expect_frames(harness_.finish(), 0, 10);
}

TEST_P(Flow, AStreamWithNoGoodFrameEndsInAnError) {
  g_object_set(harness_.element(), "reduce", 6, nullptr);
  push_frames(harness_, 0, 2);
  EXPECT_TRUE(harness_.finish().empty());
  EXPECT_THAT(harness_.complaints(), HasSubstr("error: No frame could be decoded: reduce is 6"));
}

TEST_P(Flow, StopsWhileItsOwnThreadNegotiates) {
  static std::atomic<bool> asking;
  asking = false;
  const Data large = encode_with_openjph({.size = {1500, 1000}}).bytes;
  harness_.push(large);
  const auto dawdle = [](GstPad*, GstPadProbeInfo* info, gpointer) {
    if (GST_QUERY_TYPE(GST_PAD_PROBE_INFO_QUERY(info)) == GST_QUERY_ALLOCATION && !asking.exchange(true))
      g_usleep(100'000);
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(Ref<GstPad>(gst_element_get_static_pad(harness_.element(), "src")).get(),
                    GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, dawdle, nullptr, nullptr);
  gst_harness_push_upstream_event(harness_.get(), gst_event_new_reconfigure());
  while (!asking && gst_harness_buffers_received(harness_.get()) == 0) g_usleep(100);
  EXPECT_EQ(gst_element_set_state(harness_.element(), GST_STATE_NULL), GST_STATE_CHANGE_SUCCESS);
}

TEST_P(Flow, ReportsLatency) {
  push_frames(harness_, 0, 1);
  EXPECT_EQ(gst_harness_query_latency(harness_.get()), kPeriod);
}

TEST_P(Flow, TheSizeAndFormatCanChangeWithoutNewCaps) {
  const Stream other = encode_with_openjph({.size = {100, 60}, .depth = 10, .chroma = {2, 1}});
  const auto stream = [&](size_t i) -> const Stream& {
    return i / 10 % 2 == 1 || i == 45 ? other : frame(i);
  };
  for (size_t i = 0; i < 50; ++i) ASSERT_EQ(harness_.push(stream(i).bytes), GST_FLOW_OK);
  const std::vector<Output> outputs = harness_.finish();
  ASSERT_EQ(outputs.size(), 50);
  for (size_t i = 0; i < 50; ++i) EXPECT_TRUE(agree(outputs[i].image(), stream(i).source, 0)) << i;
}

TEST_P(Flow, DownstreamCanChangeItsMindWithFramesInFlight) {
  push_frames(harness_, 0, 30);
  gst_harness_set_sink_caps_str(harness_.get(), "video/x-raw,format=GBRA");
  const guint earlier = gst_harness_buffers_received(harness_.get());
  push_frames(harness_, 30, 40);
  const std::vector<Output> outputs = harness_.finish();
  ASSERT_EQ(outputs.size(), 40);
  for (size_t i = 0; i < outputs.size(); ++i) {
    Image image = outputs[i].image();
    EXPECT_TRUE(i <= earlier ||
                (outputs[i].format() == "GBRA" && std::ranges::min(image.at(3).samples) == 255))
        << i;
    image.resize(3);
    EXPECT_TRUE(agree(image, frame(i).source, 0)) << i;
  }
}

TEST_P(Flow, BadFramesAreNamedAndCostNoOther) {
  const Data& good = frame(0).bytes;
  const std::map<size_t, Data> bad = {{0, {1, 2, 3}},
                                      {3, slice(good, 0, good.size() / 2)},
                                      {4, {}},
                                      {9, overwritten(good, kRsiz, {0xC0, 4})},
                                      {12, encode_with_openjph({.components = 5}).bytes},
                                      {15, resized(good, 1 << 20, 1 << 20)},
                                      {16, resized(good, 1 << 20, 1 << 20)},
                                      {19, overwritten(good, find_marker(good, kCod) + 9, {9})}};
  for (size_t i = 0; i < 20; ++i)
    ASSERT_EQ(harness_.push(bad.contains(i) ? bad.at(i) : frame(i).bytes), GST_FLOW_OK);
  const std::vector<Output> outputs = harness_.finish();
  ASSERT_EQ(outputs.size(), 20 - bad.size() + 1);
  for (const Output& output : outputs) {
    EXPECT_EQ(GST_BUFFER_FLAG_IS_SET(output.buffer.get(), GST_BUFFER_FLAG_CORRUPTED), output.index() == 3);
    EXPECT_TRUE(output.index() == 3 || agree(output.image(), frame(output.index()).source, 0));
  }
  EXPECT_THAT(harness_.complaints(),
              AllOf(HasSubstr("Frame 0 is dropped: the data starts with neither"),
                    HasSubstr("Frame 3 is damaged"), HasSubstr("trellis"), HasSubstr("5 components"),
                    HasSubstr("far too short"), HasSubstr("samples; the limit"),
                    HasSubstr("Frame 19 is dropped: QCD"), testing::Not(HasSubstr("error:"))));
}

TEST_P(Flow, AFrameThatDownstreamRefusesCostsNoOther) {
  gst_harness_set_sink_caps_str(harness_.get(), (GetParam() + ",colorimetry=sRGB").c_str());
  const Data hdr = in_boxes(frame(0).bytes, box("colr", {5, 0, 0, 0, 9, 0, 16, 0, 0, 0x80}));
  for (const size_t first : {0, 10}) {
    EXPECT_EQ(harness_.push(hdr), GST_FLOW_OK);
    push_frames(harness_, first, first + 10);
  }
  expect_frames(harness_.finish(), 0, 20);
  EXPECT_THAT(harness_.complaints(), HasSubstr("1:1:14:7"));
}

TEST_P(Flow, TakesInputFromTheAllocatorThatItOffers) {
  const Ref<GstCaps> caps(gst_caps_from_string(kInputCaps));
  const Ref<GstQuery> query(gst_query_new_allocation(caps.get(), FALSE));
  ASSERT_TRUE(gst_pad_peer_query(harness_.get()->srcpad, query.get()));
  ASSERT_EQ(gst_query_get_n_allocation_params(query.get()), backend() == "cuda" ? 1 : 0);
  GstAllocator* offered = nullptr;
  if (backend() == "cuda") gst_query_parse_nth_allocation_param(query.get(), 0, &offered, nullptr);
  const Ref<GstAllocator> allocator(offered);
  const Stream large = encode_with_openjph({.size = {800, 600}});
  for (int i = 0; i < 20; ++i) {
    GstBuffer* buffer = gst_buffer_new_allocate(i % 3 == 0 ? nullptr : offered, large.bytes.size(), nullptr);
    gst_buffer_fill(buffer, 0, large.bytes.data(), large.bytes.size());
    gst_harness_push(harness_.get(), buffer);
  }
  for (int i = 0; i < 20; ++i) EXPECT_TRUE(agree(harness_.pull().image(), large.source, 0));
}

TEST_P(Flow, StopsWithFramesInFlightAndStartsAgain) {
  push_frames(harness_, 0, 30);
  gst_element_set_state(harness_.element(), GST_STATE_NULL);
  while (gst_harness_buffers_in_queue(harness_.get()) > 0) harness_.pull();
  gst_element_set_state(harness_.element(), GST_STATE_PLAYING);
  gst_harness_push_event(harness_.get(), gst_event_new_stream_start("again"));
  gst_harness_set_src_caps_str(harness_.get(), kInputCaps);
  push_frames(harness_, 0, 5);
  expect_frames(harness_.finish(), 0, 5);
}

INSTANTIATE_TEST_SUITE_P(Memory, Flow, testing::ValuesIn(output_caps()));

}  // namespace
}  // namespace cudaj2k::test
