#include "gst/decoder_output.h"

#include <cstring>

#include "gst/sample_meta.h"

namespace cudaj2k {
namespace {

/// The decoder never writes between the rows, and a sink that saves whole buffers must not get stale memory
/// there.
void clear_padding(uint8_t* picture, const PictureLayout& layout) {
  size_t written = 0;
  for (const PicturePlane& plane : layout.planes) {
    std::memset(picture + written, 0, plane.offset - written);
    for (size_t y = 0; y < plane.rows && plane.row_bytes < plane.pitch; ++y) {
      std::memset(picture + plane.offset + y * plane.pitch + plane.row_bytes, 0,
                  plane.pitch - plane.row_bytes);
    }
    written = plane.offset + size_t{plane.pitch} * plane.rows;
  }
  std::memset(picture + written, 0, layout.size - written);
}

}  // namespace

std::optional<OutputFormat> DecoderOutput::choose(const StreamFormat& stream) const {
  const Ref<GstCaps> downstream(gst_pad_peer_query_caps(element_->srcpad, nullptr));
  return choose_output(stream, downstream.get(), backend_.device()->is_gpu() && backend_.cuda().active());
}

bool DecoderOutput::negotiate(const StreamFormat& stream, const OutputFormat& format,
                              GstVideoCodecState* input) {
  negotiated_ = false;
  format_ = format;
  const Ref<GstVideoCodecState> state(
      gst_video_decoder_set_output_state(element_, format.format, stream.width, stream.height, input));
  if (!state) return false;
  set_colorimetry(stream, input != nullptr ? &input->info : nullptr, state->info);
  info_ = state->info;
  state->caps = gst_video_info_to_caps(&state->info);
  if (format.cuda_memory) mark_as_cuda_memory(state->caps);
  if (!gst_video_decoder_negotiate(element_)) return false;
  stream_ = stream;
  negotiated_ = true;
  return true;
}

bool DecoderOutput::decide_allocation(GstQuery* query) {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  GstBufferPool* offered = nullptr;
  guint least = 0;
  if (gst_query_get_n_allocation_pools(query) > 0)
    gst_query_parse_nth_allocation_pool(query, 0, &offered, nullptr, &least, nullptr);
  while (gst_query_get_n_allocation_pools(query) > 0) gst_query_remove_nth_allocation_pool(query, 0);

  // In system memory our own pool serves best: it is pinned, and has no limit for the frames in flight to
  // hit.
  Ref<GstBufferPool> pool(offered);
  pool = format_.cuda_memory ? backend_.cuda().pool(std::move(pool))
                             : Ref<GstBufferPool>(gst_video_buffer_pool_new());
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, caps, info_.size, least, 0);
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (format_.cuda_memory) {
    CudaInterop::configure(config);
  } else {
    GstAllocationParams params{};
    params.align = 63;
    gst_buffer_pool_config_set_allocator(config, backend_.pinned_allocator(), &params);
  }
  if (!gst_buffer_pool_set_config(pool.get(), config)) return false;
  gst_query_add_allocation_pool(query, pool.get(), info_.size, least, 0);
  pool_ = std::move(pool);
  layout_.reset();
  return true;
}

GstFlowReturn DecoderOutput::attach_picture(GstVideoCodecFrame* frame, std::optional<Mapping>& mapping,
                                            DecodeRequest& request) {
  mapping.reset();
  gst_clear_buffer(&frame->output_buffer);
  const GstFlowReturn flow = gst_buffer_pool_acquire_buffer(pool_.get(), &frame->output_buffer, nullptr);
  if (flow == GST_FLOW_FLUSHING) return flow;
  if (flow != GST_FLOW_OK ||
      !mapping.emplace(frame->output_buffer,
                       format_.cuda_memory ? CudaInterop::write_flags() : GST_MAP_WRITE)) {
    throw Error(Fault::device, "there is no memory for a picture");
  }
  if (!layout_) {
    GstVideoInfo info = format_.cuda_memory ? CudaInterop::info_of(mapping->memory()) : info_;
    info.colorimetry = info_.colorimetry;
    layout_ = std::make_shared<PictureLayout>(picture_layout(stream_, info));
  }
  request.layout = layout_;
  request.picture = mapping->data();
  if (format_.cuda_memory) {
    request.picture_stream = CudaInterop::stream_of(mapping->memory());
  } else {
    clear_padding(mapping->data(), *layout_);
  }
  return GST_FLOW_OK;
}

void DecoderOutput::complete_picture(GstVideoCodecFrame* frame, std::optional<Mapping>& mapping) const {
  if (format_.cuda_memory) CudaInterop::mark_complete(gst_buffer_peek_memory(frame->output_buffer, 0));
  mapping.reset();
  add_sample_meta(frame->output_buffer, stream_, format_.format);
}

}  // namespace cudaj2k
