// What lies behind the C interface's handles.
#pragma once

#include <bit>

#include "cuda/api/cudaj2k.h"
#include "cuda/device/pinned_cache.h"
#include "cuda/encode/encoder.h"
#include "cuda/jpeg/first_level.h"
#include "cuda/tensor/item_decoder.h"

struct cudaj2k_context {
  explicit cudaj2k_context(std::shared_ptr<cudaj2k::Device> own) : device(std::move(own)) {}

  std::shared_ptr<cudaj2k::Device> device;
  std::shared_ptr<cudaj2k::PinnedCache> outputs = std::make_shared<cudaj2k::PinnedCache>(device);
  std::unique_ptr<cudaj2k::Queue> queue = device->create_queue();
  cudaj2k::tensor::ItemDecoder decoder{device};
  cudaj2k::encode::Encoder encoder{device};
  cudaj2k::jpeg::FirstLevel first_level{device};
};

struct cudaj2k_results {
  std::vector<cudaj2k::Memory> codestreams;
  cudaj2k::Memory bands;
};

namespace cudaj2k::api {

/// C lets an enum hold any number.
template <class Enum>
bool is_among(const Enum& value, Enum last) {
  return std::bit_cast<unsigned>(value) <= static_cast<unsigned>(last);
}

/// Returns the status, and makes the cause the thread's last error.
cudaj2k_status fail(cudaj2k_status status, std::string_view cause) noexcept;

/// No exception may cross into C: one becomes a status and the thread's last error.
cudaj2k_status guarded(const std::function<void()>& body) noexcept;

}  // namespace cudaj2k::api
