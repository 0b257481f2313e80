// The pads of cinemasrc, each with its source inside the bin, acting as the pads of one demuxer.
#pragma once

#include <atomic>
#include <mutex>

#include "cinema/streams.h"
#include "cuda/device/meter.h"

namespace cudaj2k::cinema {

class Outputs {
 public:
  /// Adds the sources and the pads, and removes them at its end. The bin does not run meanwhile.
  Outputs(GstBin* bin, const std::shared_ptr<Composition>& composition, Eye eye, Meter& meter);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs();

 private:
  static constexpr int kPicture = 0;
  static constexpr int kSound = 1;

  struct Output {
    GstElement* source = nullptr;
    const Stream* stream = nullptr;
    GstStream* description = nullptr;  ///< The collection owns it.
    GstPad* pad = nullptr;
    std::atomic<bool> unwanted = false;  ///< It does not exist, or its pad is not linked.
  };

  void make(Output& output, GstStreamType type, std::unique_ptr<Stream> stream);
  bool seek(GstEvent* event);
  Ref<GstEvent> for_both(GstEvent* seek) const;
  GstFlowReturn combine(GstObject* pad, GstFlowReturn flow);
  void flush_sound_with_picture(GstObject* pad, GstEvent* event) const;
  bool start_stream(GstPad* pad) const;

  GstBin* bin_;
  Meter& meter_;
  std::array<Output, 2> outputs_;
  Ref<GstStreamCollection> collection_{gst_stream_collection_new(nullptr)};
  guint group_ = gst_util_group_id_next();
  std::mutex seeking_;
  std::atomic<bool> sources_are_seeking_ = false;
  guint32 last_seek_ = GST_SEQNUM_INVALID;
  bool last_seek_worked_ = false;
};

}  // namespace cudaj2k::cinema
