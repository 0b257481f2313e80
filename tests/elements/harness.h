// cudahtj2kdec in a GstHarness, and whole pipelines.
#pragma once

#include <gst/check/gstharness.h>

#include "gst/handles.h"
#include "tests/support/oracles.h"

namespace cudaj2k::test {

inline constexpr GstClockTime kPeriod = GST_SECOND / 25;
inline constexpr const char* kInputCaps = "image/x-jpc,framerate=25/1";

/// Starts GStreamer with the plugin under test.
void load_plugin();

/// Raw video caps for each kind of memory that the backend under test can give.
std::vector<std::string> output_caps();

/// Frame number `index` of a stream.
GstBuffer* input_buffer(const Data& frame, size_t index);

struct Output {
  Ref<GstBuffer> buffer;
  Ref<GstCaps> caps;

  std::string format() const;
  bool in_cuda_memory() const;
  size_t index() const { return GST_BUFFER_PTS(buffer.get()) / kPeriod; }

  /// The stored values, in the order R, G, B or Y, Cb, Cr, then alpha.
  Image image() const;
};

/// The texts of the warnings and errors posted so far, a line each.
std::string pop_complaints(GstBus* bus);

class Harness {
 public:
  explicit Harness(const std::string& downstream = "video/x-raw", const std::string& upstream = kInputCaps);
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;
  ~Harness();

  GstHarness* get() const { return harness_; }
  GstElement* element() const { return harness_->element; }

  GstFlowReturn push(const Data& frame) { return gst_harness_push(harness_, input_buffer(frame, pushed_++)); }

  /// Waits for the next picture, and throws if none comes.
  Output pull();

  /// Sends EOS and returns the pictures not yet pulled.
  std::vector<Output> finish();

  std::string complaints() const { return pop_complaints(bus_.get()); }

 private:
  GstHarness* harness_;
  Ref<GstBus> bus_;
  size_t pushed_ = 0;
};

class Pipeline {
 public:
  /// Ends the description with an appsink.
  explicit Pipeline(const std::string& description);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() { gst_element_set_state(get(), GST_STATE_NULL); }

  GstElement* get() const { return pipeline_.get(); }
  Ref<GstElement> element(const char* name) const {
    return Ref<GstElement>(gst_bin_get_by_name(GST_BIN(get()), name));
  }

  /// Plays to the end, and throws on an error.
  std::vector<Output> play() const;

 private:
  Ref<GstElement> pipeline_;
};

/// Distinct frames of one format.
std::vector<Stream> make_clip(Recipe recipe, uint32_t count);

/// A multifilesrc for the clip's frames.
std::string clip_source(const std::vector<Stream>& clip);

}  // namespace cudaj2k::test
