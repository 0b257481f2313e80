#include "gst/tensor/batch.h"

#include <cstring>

namespace cudaj2k::tensor {

Batch::Batch(GstBufferPool* pool, bool cuda_memory, const Format& format, int capacity)
    : element_(format.element), shape_(format.shape(capacity)), item_bytes_(format.item_bytes()) {
  GstBuffer* buffer = nullptr;
  if (gst_buffer_pool_acquire_buffer(pool, &buffer, nullptr) == GST_FLOW_OK) {
    buffer_.reset(buffer);
    mapping_ = std::make_unique<Mapping>(buffer, cuda_memory ? CudaInterop::write_flags() : GST_MAP_WRITE);
  }
  if (!mapping_ || !*mapping_)
    throw Error(Fault::memory, "there is no memory for a tensor of ", capacity * item_bytes_, " bytes");
  if (cuda_memory) stream_ = CudaInterop::stream_of(mapping_->memory());
}

Slot Batch::next_slot() const { return {address_of(labels_.size()), stream_}; }

void Batch::add(const ItemLabel& label) {
  labels_.push_back(label);
  open_ = std::ssize(labels_) < shape_[0];
}

ItemLabel Batch::end_item(bool succeeded) {
  succeeded_.push_back(succeeded);
  return labels_[succeeded_.size() - 1];
}

Ref<GstBuffer> Batch::finish(Queue& queue) {
  size_t count = 0;
  for (size_t i = 0; i < labels_.size(); ++i) {
    if (!succeeded_[i]) continue;
    if (count != i && stream_) queue.copy(address_of(count), address_of(i), item_bytes_);
    if (count != i && !stream_) std::memcpy(address_of(count), address_of(i), item_bytes_);
    labels_[count++] = labels_[i];
  }
  if (count == 0) return nullptr;
  const size_t padding = (shape_[0] - count) * item_bytes_;
  if (!stream_) {
    std::memset(address_of(count), 0, padding);
  } else if (padding != 0) {
    queue.clear(address_of(count), padding);
    queue.finish(false);
  }
  if (stream_) CudaInterop::mark_complete(mapping_->memory());
  mapping_.reset();
  label_batch(buffer_.get(), std::span(labels_).first(count));
  add_tensor_meta(buffer_.get(), element_, shape_);
  return std::move(buffer_);
}

}  // namespace cudaj2k::tensor
