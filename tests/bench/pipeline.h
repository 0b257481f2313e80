// An element between appsrc and fakesink, fed as the options say.
#pragma once

#include <gst/app/app.h>

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "gst/handles.h"
#include "tests/bench/measure.h"

namespace cudaj2k::bench {

struct Options {
  std::string file;
  std::string properties;
  std::string picture;
  std::string caps;
  bool parser = false;
  std::optional<std::string> encoder;
  bool transcode = false;
  std::string transcoder;
  std::optional<std::string> tensor;
  size_t batch = 1;
  bool from_video = false;
  bool system_memory = false;
  bool pageable = false;
  bool one_at_a_time = false;
  int runs = 5;
  double seconds = 0.4;
  size_t soak_frames = 0;
  double live_rate = 0;
  size_t pipelines = 1;
};

class Pipeline {
 public:
  explicit Pipeline(const Options& options) : options_(options) {
    if (options.from_video || (options.encoder && !options.transcode)) decode_inputs(kSource + decoding());
    const std::string description =
        kSource + timed() + " ! fakesink name=sink sync=false async=false enable-last-sample=false";
    pipeline_.reset(gst_parse_launch(description.c_str(), nullptr));
    if (!pipeline_) throw std::runtime_error("cannot build " + description);
    source_.reset(gst_bin_get_by_name(GST_BIN(pipeline_.get()), "source"));
    if (raw_caps_) gst_app_src_set_caps(GST_APP_SRC(source_.get()), raw_caps_.get());
    const Ref<GstElement> sink(gst_bin_get_by_name(GST_BIN(pipeline_.get()), "sink"));
    sink_pad_.reset(gst_element_get_static_pad(sink.get(), "sink"));
    gst_pad_add_probe(sink_pad_.get(), GST_PAD_PROBE_TYPE_BUFFER, on_picture, this, nullptr);
    const double start = now();
    if (gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) check_bus();
    seconds_to_start_ = now() - start;
    if (inputs_.empty()) make_inputs(read_file(options.file));
  }

  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }

  /// Keeps the source's queue filled while `more` holds, and waits for every picture.
  size_t run(const std::function<bool(size_t)>& more) {
    const size_t first = pushed_;
    while (more(pushed_ - first)) {
      for (size_t i = 0; i < burst_ * options_.batch; ++i) push();
      wait_for(pushed_ - std::min(pushed_, backlog_ * options_.batch));
    }
    wait_for(pushed_);
    check_bus();
    return pushed_ - first;
  }

  /// Sizes the bursts to the speed, so that feeding costs little and a run ends soon after its time.
  void warm_up() {
    for (int round = 0; round < 4; ++round) {
      const double end = now() + options_.seconds / 2;
      const size_t frames = run([&](size_t) { return now() < end; });
      if (options_.one_at_a_time) continue;
      backlog_ = std::max<size_t>(std::clamp<size_t>(frames, 8, 1024) / options_.batch, 4);
      burst_ = backlog_ / 4;
    }
  }

  /// From the change of state on, less the making of the inputs.
  double seconds_to_first_frame() {
    const double start = now();
    push();
    wait_for(1);
    return seconds_to_start_ + now() - start;
  }

  /// Sends frames by the clock, and returns the seconds from when each was due to when it came out.
  std::vector<double> play_live(double start) {
    const auto count = static_cast<size_t>(options_.live_rate * options_.seconds);
    const auto due = [&](size_t frame) { return start + static_cast<double>(frame) / options_.live_rate; };
    arrivals_.reserve(count);
    for (size_t i = 0; i < count; ++i) {
      std::this_thread::sleep_for(std::chrono::duration<double>(due(i) - now()));
      push();
    }
    wait_for(pushed_);
    check_bus();
    for (size_t i = 0; i < count; ++i) arrivals_[i] -= due(i);
    return std::move(arrivals_);
  }

  /// Saves the last frame, or the last picture's components one after the other, to be checked.
  void save_picture(const std::string& path) const {
    if (options_.encoder || options_.tensor || !options_.transcoder.empty()) {
      const Mapping bytes(last_.get(), GST_MAP_READ);
      std::ofstream(path, std::ios::binary)
          .write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
      return;
    }
    const Ref<GstCaps> caps(gst_pad_get_current_caps(sink_pad_.get()));
    GstVideoInfo info;
    GstVideoFrame frame;
    if (!gst_video_info_from_caps(&info, caps.get()) ||
        !gst_video_frame_map(&frame, &info, last_.get(), GST_MAP_READ)) {
      throw std::runtime_error("cannot read the picture");
    }
    std::ofstream file(path, std::ios::binary);
    for (guint c = 0; c < GST_VIDEO_FRAME_N_COMPONENTS(&frame); ++c) {
      const auto* row = reinterpret_cast<const char*>(GST_VIDEO_FRAME_COMP_DATA(&frame, c));
      for (int y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT(&frame, c);
           ++y, row += GST_VIDEO_FRAME_COMP_STRIDE(&frame, c)) {
        file.write(row, std::streamsize{GST_VIDEO_FRAME_COMP_WIDTH(&frame, c)} *
                            GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, c));
      }
    }
    gst_video_frame_unmap(&frame);
  }

 private:
  static constexpr const char* kSource = "appsrc name=source format=time max-bytes=0 emit-signals=false ";

  std::string memory() const { return options_.system_memory ? "" : "(memory:CUDAMemory)"; }

  std::string input_caps() const {
    return std::string("caps=") + (options_.file.ends_with(".jpg") ? "image/jpeg" : "image/x-jpc") +
           ",framerate=24/1";
  }

  std::string decoding() const {
    return input_caps() + (options_.parser ? " ! htj2kparse" : "") + " ! cudahtj2kdec " +
           options_.properties + " ! video/x-raw" + memory() +
           (options_.caps.empty() ? "" : "," + options_.caps);
  }

  std::string timed() const {
    if (options_.tensor)
      return (options_.from_video ? "" : input_caps()) +
             " ! cudaj2kmlconvert batch-size=" + std::to_string(options_.batch) + ' ' + *options_.tensor +
             " ! other/tensors" + memory();
    if (options_.encoder)
      return (options_.transcode ? decoding() : "") + " ! cudahtj2kenc " + *options_.encoder;
    return options_.transcoder.empty() ? decoding()
                                       : input_caps() + " ! " + options_.transcoder + " ! image/x-jpc";
  }

  static GstPadProbeReturn on_picture(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer data) {
    auto& self = *static_cast<Pipeline*>(data);
    self.last_.reset(gst_buffer_ref(GST_PAD_PROBE_INFO_BUFFER(info)));
    if (self.arrivals_.size() < self.arrivals_.capacity()) self.arrivals_.push_back(now());
    const size_t received = self.received_ += self.options_.batch;
    if (received == self.awaited_) {
      const std::scoped_lock lock(self.mutex_);
      self.arrived_.notify_one();
    }
    return GST_PAD_PROBE_OK;
  }

  /// The encoder's pictures come from the decoder, in the GPU's primary context or in pinned memory.
  void decode_inputs(const std::string& description) {
    const std::vector<uint8_t> frame = read_file(options_.file);
    const Ref<GstElement> pipeline(
        gst_parse_launch((description + " ! appsink name=sink sync=false").c_str(), nullptr));
    const Ref<GstElement> source(gst_bin_get_by_name(GST_BIN(pipeline.get()), "source"));
    const Ref<GstElement> sink(gst_bin_get_by_name(GST_BIN(pipeline.get()), "sink"));
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
    while (inputs_.empty() || inputs_.size() < distinct_inputs(gst_buffer_get_size(inputs_[0].get()))) {
      gst_app_src_push_buffer(GST_APP_SRC(source.get()), gst_buffer_new_memdup(frame.data(), frame.size()));
      const Ref<GstSample> sample(gst_app_sink_try_pull_sample(GST_APP_SINK(sink.get()), 20 * GST_SECOND));
      if (!sample) throw std::runtime_error("cannot decode the encoder's input");
      GstBuffer* picture = gst_sample_get_buffer(sample.get());
      inputs_.emplace_back(options_.pageable ? gst_buffer_copy_deep(picture) : gst_buffer_ref(picture));
      raw_caps_.reset(gst_caps_ref(gst_sample_get_caps(sample.get())));
    }
    gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  }

  void make_inputs(const std::vector<uint8_t>& frame) {
    const Ref<GstPad> pad(gst_element_get_static_pad(source_.get(), "src"));
    const Ref<GstCaps> caps(gst_app_src_get_caps(GST_APP_SRC(source_.get())));
    const Ref<GstQuery> query(gst_query_new_allocation(caps.get(), FALSE));
    GstAllocator* offered = nullptr;
    if (!options_.pageable && gst_pad_peer_query(pad.get(), query.get()) &&
        gst_query_get_n_allocation_params(query.get()) > 0) {
      gst_query_parse_nth_allocation_param(query.get(), 0, &offered, nullptr);
    }
    const Ref<GstAllocator> allocator(offered);
    for (size_t i = 0; i < distinct_inputs(frame.size()); ++i) {
      inputs_.emplace_back(gst_buffer_new_allocate(allocator.get(), frame.size(), nullptr));
      gst_buffer_fill(inputs_.back().get(), 0, frame.data(), frame.size());
    }
  }

  void push() {
    GstBuffer* input = inputs_[pushed_ % inputs_.size()].get();
    GstBuffer* buffer = gst_buffer_new();
    gst_buffer_append_memory(buffer,
                             gst_buffer_get_memory(input, 0));  // gst_buffer_copy() would copy CUDA memory.
    if (GstVideoMeta* rows = gst_buffer_get_video_meta(input))
      gst_buffer_add_video_meta_full(buffer, rows->flags, rows->format, rows->width, rows->height,
                                     rows->n_planes, rows->offset, rows->stride);
    GST_BUFFER_DURATION(buffer) = GST_SECOND / 24;
    GST_BUFFER_PTS(buffer) = pushed_++ * GST_BUFFER_DURATION(buffer);
    gst_app_src_push_buffer(GST_APP_SRC(source_.get()), buffer);
  }

  void wait_for(size_t count) {
    // For latency, poll as the peer's cudaStreamSynchronize does.
    for (const double end = now() + 0.002; options_.one_at_a_time && received_ < count && now() < end;)
      std::this_thread::yield();
    std::unique_lock lock(mutex_);
    awaited_ = count;
    while (!arrived_.wait_for(lock, std::chrono::seconds(1), [&] { return received_ >= count; })) check_bus();
  }

  void check_bus() const {
    const Ref<GstBus> bus(gst_element_get_bus(pipeline_.get()));
    const Ref<GstMessage> message(gst_bus_pop_filtered(
        bus.get(), static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_WARNING)));
    if (!message) return;
    GError* error = nullptr;
    gst_structure_get(gst_message_get_structure(message.get()), "gerror", G_TYPE_ERROR, &error, nullptr);
    throw std::runtime_error(error->message);
  }

  const Options& options_;
  Ref<GstElement> pipeline_;
  Ref<GstElement> source_;
  Ref<GstPad> sink_pad_;
  std::vector<Ref<GstBuffer>> inputs_;
  Ref<GstCaps> raw_caps_;
  Ref<GstBuffer> last_;
  double seconds_to_start_ = 0;
  std::vector<double> arrivals_;  ///< Noted only as far as there is room.
  size_t burst_ = 1;
  size_t backlog_ = 0;
  size_t pushed_ = 0;
  std::atomic<size_t> received_ = 0;
  std::atomic<size_t> awaited_ = 0;
  std::mutex mutex_;
  std::condition_variable arrived_;
};

}  // namespace cudaj2k::bench
