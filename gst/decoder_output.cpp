#include "gst/decoder_output.h"

#include <cstring>

#include "gst/callbacks.h"
#include "gst/picture_layout.h"
#include "gst/sample_meta.h"

namespace cudaj2k {
namespace {

/// The decoder never writes between the rows, and a sink that saves whole buffers must not get stale memory
/// there.
void clear_padding(uint8_t* picture, std::span<const PicturePlane> planes, size_t bytes) {
  size_t written = 0;
  for (const PicturePlane& plane : planes) {
    std::memset(picture + written, 0, plane.offset - written);
    for (size_t y = 0; y < plane.rows && plane.row_bytes < plane.pitch; ++y) {
      std::memset(picture + plane.offset + y * plane.pitch + plane.row_bytes, 0,
                  plane.pitch - plane.row_bytes);
    }
    written = plane.offset + size_t{plane.pitch} * plane.rows;
  }
  std::memset(picture + written, 0, bytes - written);
}

/// The base class adds the input's to any caps, but they say nothing true of a rendering in standard range.
GstPadProbeReturn drop_hdr_fields(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer /*unused*/) {
  GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info);
  if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return GST_PAD_PROBE_OK;
  GstCaps* labelled = nullptr;
  gst_event_parse_caps(event, &labelled);
  const Ref<GstCaps> caps(gst_caps_copy(labelled));
  gst_structure_remove_fields(gst_caps_get_structure(caps.get(), 0), "mastering-display-info",
                              "content-light-level", nullptr);
  gst_event_unref(event);
  GST_PAD_PROBE_INFO_DATA(info) = gst_event_new_caps(caps.get());
  return GST_PAD_PROBE_OK;
}

}  // namespace

std::optional<OutputFormat> DecoderOutput::choose(const StreamFormat& stream,
                                                  const DecodeOptions& options) const {
  const Ref<GstCaps> downstream(gst_pad_peer_query_caps(element_->srcpad, nullptr));
  return choose_output(stream, options, downstream.get(), backend_.has_cuda_memory());
}

bool DecoderOutput::negotiate(const StreamFormat& stream, const OutputFormat& format,
                              GstVideoCodecState* input) {
  negotiated_ = false;
  stream_ = stream;
  format_ = format;
  keeps_samples_ = keeps_samples(stream, format);

  const Ref<GstVideoCodecState> state(gst_video_decoder_set_interlaced_output_state(
      element_, format.format->format,
      format.interlaced ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
      format.size.width, format.size.height, input));
  if (!state) return false;
  GstVideoInfo& info = state->info;
  info.colorimetry = format.colorimetry;
  info.chroma_site = GST_VIDEO_INFO_IS_YUV(&info) ? format.chroma_site : GST_VIDEO_CHROMA_SITE_UNKNOWN;
  info.par_n = format.pixel_aspect.numerator;
  info.par_d = format.pixel_aspect.denominator;
  info.interlace_mode =
      format.interlaced ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  GST_VIDEO_INFO_FIELD_ORDER(&info) = format.interlaced ? stream.field_order : GST_VIDEO_FIELD_ORDER_UNKNOWN;
  info_ = info;

  state->caps = make_caps().release();
  const gulong probe = format.xyz && !format.xyz->keeps_pq()
                           ? gst_pad_add_probe(element_->srcpad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
                                               drop_hdr_fields, nullptr, nullptr)
                           : 0;
  negotiated_ = gst_video_decoder_negotiate(element_);
  if (probe != 0) gst_pad_remove_probe(element_->srcpad, probe);
  return negotiated_;
}

Ref<GstCaps> DecoderOutput::make_caps() const {
  Ref<GstCaps> caps(gst_video_info_to_caps(&info_));
  if (format_.cuda_memory) mark_as_cuda_memory(caps.get());
  if (!format_.colorimetry_name.empty())
    gst_caps_set_simple(caps.get(), "colorimetry", G_TYPE_STRING, format_.colorimetry_name.c_str(), nullptr);
  for (size_t i = 0; i < CapsRegion::kNames.size(); ++i) {
    if (const std::optional<int>& value = format_.region.values[i])
      gst_caps_set_simple(caps.get(), CapsRegion::kNames[i],
                          format_.region.is_unsigned[i] ? G_TYPE_UINT : G_TYPE_INT, *value, nullptr);
  }
  return caps;
}

bool DecoderOutput::decide_allocation(GstQuery* query) {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  GstBufferPool* offered = nullptr;
  guint least = 0;
  if (gst_query_get_n_allocation_pools(query) > 0)
    gst_query_parse_nth_allocation_pool(query, 0, &offered, nullptr, &least, nullptr);
  while (gst_query_get_n_allocation_pools(query) > 0) gst_query_remove_nth_allocation_pool(query, 0);

  Ref<GstBufferPool> pool = backend_.make_pool(caps, info_.size, least, Ref<GstBufferPool>(offered));
  if (!pool) return false;
  gst_query_add_allocation_pool(query, pool.get(), info_.size, least, 0);
  pool_ = std::move(pool);
  planes_.clear();
  return true;
}

GstFlowReturn DecoderOutput::attach_picture(GstVideoCodecFrame* frame, std::optional<Mapping>& mapping) {
  const GstFlowReturn flow = gst_buffer_pool_acquire_buffer(pool_.get(), &frame->output_buffer, nullptr);
  if (flow == GST_FLOW_FLUSHING) return flow;
  if (flow != GST_FLOW_OK ||
      !mapping.emplace(frame->output_buffer,
                       format_.cuda_memory ? CudaInterop::write_flags() : GST_MAP_WRITE)) {
    throw Error(Fault::memory, "there is no memory for a picture");
  }
  if (planes_.empty()) {
    const GstVideoInfo& memory = format_.cuda_memory ? CudaInterop::info_of(mapping->memory()) : info_;
    std::vector<PicturePlane> planes = planes_of(memory);
    for (const PicturePlane& plane : planes) {
      if (plane.offset + size_t{plane.pitch} * (plane.rows - 1) + plane.row_bytes > mapping->size())
        throw Error(Fault::device, "the pool's buffers are too small for the picture");
    }
    planes_ = std::move(planes);
    for (int i = 0; i < stream_.codestreams; ++i)
      layouts_[i] = std::make_shared<PictureLayout>(picture_layout(stream_, format_, memory, i));
  }
  if (!format_.cuda_memory) clear_padding(mapping->data(), planes_, info_.size);
  return GST_FLOW_OK;
}

void DecoderOutput::aim(DecodeRequest& request, const Mapping& picture, int codestream) const {
  request.layout = layouts_[codestream];
  request.picture = picture.data();
  if (format_.cuda_memory) request.picture_stream = CudaInterop::stream_of(picture.memory());
}

void DecoderOutput::complete_picture(GstVideoCodecFrame* frame, std::optional<Mapping>& mapping) const {
  if (format_.cuda_memory) CudaInterop::mark_complete(gst_buffer_peek_memory(frame->output_buffer, 0));
  mapping.reset();
  if (keeps_samples_) add_sample_meta(frame->output_buffer, stream_, format_.format->format);
  constexpr guint kViewFlags = GST_VIDEO_BUFFER_FLAG_MULTIPLE_VIEW | GST_VIDEO_BUFFER_FLAG_FIRST_IN_BUNDLE;
  GST_BUFFER_FLAG_SET(frame->output_buffer, GST_BUFFER_FLAGS(frame->input_buffer) & kViewFlags);
  if (!format_.interlaced) return;
  GST_BUFFER_FLAG_SET(frame->output_buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  copy_field_flags(frame->input_buffer, frame->output_buffer);
  if (GST_VIDEO_INFO_FIELD_ORDER(&info_) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST)
    GST_BUFFER_FLAG_SET(frame->output_buffer, GST_VIDEO_BUFFER_FLAG_TFF);
}

}  // namespace cudaj2k
