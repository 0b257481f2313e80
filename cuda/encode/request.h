// What a caller asks of the encoder, and what it gets back.
#pragma once

#include "cuda/encode/coding.h"

namespace cudaj2k::encode {

/// Gives room for a finished frame, best in Space::pinned. Any thread may call it, and it may throw. A second
/// call replaces the room of the first.
using Allocate = std::function<uint8_t*(size_t)>;

/// The caller keeps the picture alive until the outcome is received.
struct Request {
  std::shared_ptr<const Coding> coding;
  size_t samples = 1;  ///< Coding::samples()
  RawPicture picture;
  Allocate allocate;
};

inline size_t input_bytes(const Request& request) { return request.picture.host_bytes(); }

struct Outcome {
  std::optional<Error> error;  ///< Why there is no frame.
};

}  // namespace cudaj2k::encode
