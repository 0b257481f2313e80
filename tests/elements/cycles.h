// Starts, seeks, flushes and stops a pipeline many times, and sees what that leaves behind.
#pragma once

#include <gst/app/app.h>
#include <malloc.h>

#include "tests/elements/harness.h"

namespace cudaj2k::test {

/// A GPU runs all of a count, and the CPU a little. CUDAJ2K_ENDURANCE chooses another percentage.
inline int share_of(int count) {
  const char* chosen = g_getenv("CUDAJ2K_ENDURANCE");
  const int usual = backend() == "cuda" ? 100 : kSanitized ? 1 : 3;
  return count * (chosen != nullptr ? std::stoi(chosen) : usual) / 100;
}

/// What the process holds, provided that malloc's caches are off, as `meson test` has them. Under the
/// sanitizers, LeakSanitizer judges the heap instead.
struct Holdings {
  static int64_t entries(const char* folder) { return std::distance(fs::directory_iterator(folder), {}); }

  int64_t heap = static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
  int64_t threads = entries("/proc/self/task");
  int64_t files = entries("/proc/self/fd");
};

/// The seek and the stop both meet frames in flight.
inline void run_cycle(const Pipeline& pipeline, GstClockTime target) {
  const Ref<GstElement> sink = pipeline.element("sink");
  const auto pull = [&] {
    return Ref<GstSample>(gst_app_sink_try_pull_sample(GST_APP_SINK(sink.get()), 20 * GST_SECOND));
  };
  g_object_set(sink.get(), "max-buffers", 2, nullptr);
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  ASSERT_TRUE(pull());
  ASSERT_TRUE(gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, target));
  const Ref<GstSample> sought = pull();
  ASSERT_TRUE(sought);
  ASSERT_EQ(GST_BUFFER_PTS(gst_sample_get_buffer(sought.get())), target);
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
}

/// A parsed pipeline would link a pad that comes late only once.
inline void link_on_each_start(const Pipeline& pipeline, const char* from, const char* to) {
  const auto link = +[](GstElement* source, GstPad* pad, GstElement* next) {
    if (g_str_has_prefix(GST_PAD_NAME(pad), "video"))
      gst_element_link_pads(source, GST_PAD_NAME(pad), next, "sink");
  };
  if (const Ref<GstElement> source = pipeline.element(from))
    g_signal_connect(source.get(), "pad-added", G_CALLBACK(link), pipeline.element(to).get());
}

inline void expect_cycles_to_leak_nothing(const Pipeline& pipeline, GstClockTime target) {
  const auto run_cycles = [&](int count) {
    for (; count > 0 && !testing::Test::HasFailure(); --count) run_cycle(pipeline, target);
    return Holdings();
  };
  const Holdings before = run_cycles(share_of(200));
  const Holdings after = run_cycles(share_of(1000));
  // Thread pools and allocators keep a little, whatever the count.
  EXPECT_LE(after.threads, before.threads + 2);
  EXPECT_EQ(after.files, before.files);
  EXPECT_LE(after.heap, before.heap + 100'000);
  std::cout << "The heap grew by " << after.heap - before.heap << " bytes\n";
}

}  // namespace cudaj2k::test
