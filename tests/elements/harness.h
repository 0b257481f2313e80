// An element in a GstHarness, and whole pipelines.
#pragma once

#include <gst/check/gstharness.h>

#include "cuda/plan/selection.h"
#include "gst/handles.h"
#include "tests/support/oracles.h"

namespace cudaj2k::test {

inline constexpr GstClockTime kPeriod = GST_SECOND / 25;
inline constexpr const char* kInputCaps = "image/x-jpc,framerate=25/1";

/// Starts GStreamer with the plugin under test.
void load_plugin();

/// Raw video caps for each kind of memory that the backend under test can give.
std::vector<std::string> output_caps();

inline std::string as_properties(const Region& region) {
  return "roi-x=" + std::to_string(region.x) + " roi-y=" + std::to_string(region.y) +
         " roi-width=" + std::to_string(region.width) + " roi-height=" + std::to_string(region.height);
}

/// Caps for each raw format that the elements list for each such memory.
std::vector<std::string> all_formats();

/// Frame number `index` of a stream.
GstBuffer* input_buffer(const Data& frame, size_t index);

struct Output {
  Ref<GstBuffer> buffer;
  Ref<GstCaps> caps;

  /// Of the caps, as text; empty if they lack it.
  std::string field(const char* name) const;
  std::string format() const { return field("format"); }
  bool in_cuda_memory() const;
  Data bytes() const;
  size_t index() const { return GST_BUFFER_PTS(buffer.get()) / kPeriod; }

  /// The stored values, in the order R, G, B or Y, Cb, Cr, then alpha.
  Image image() const;
};

/// A warning or an error, as a line.
std::string complaint_in(GstMessage* message);

/// The texts of the warnings and errors posted so far, a line each.
std::string pop_complaints(GstBus* bus);

/// A field of the stats property.
double stat_of(GstElement* element, const char* name);

class Harness {
 public:
  explicit Harness(const std::string& downstream = "video/x-raw", const std::string& upstream = kInputCaps,
                   const char* factory = "cudahtj2kdec", const std::string& properties = "");
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;
  ~Harness();

  GstHarness* get() const { return harness_; }
  GstElement* element() const { return harness_->element; }

  /// Sets properties from text such as "reduce=1 roi-x=8".
  void set(const std::string& properties) const;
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

/// Expects no complaint.
Output decode_one(const Data& frame, const std::string& downstream = "video/x-raw",
                  const std::string& upstream = kInputCaps, const std::string& properties = "");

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
