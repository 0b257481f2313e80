// What a caller asks of the decoder, and what it gets back.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cuda/codestream/bytes.h"
#include "cuda/device/device.h"
#include "cuda/plan/raw_picture.h"
#include "cuda/plan/selection.h"

namespace cudaj2k {

/// The caller keeps the input and the picture alive until the outcome is received.
struct DecodeRequest {
  Bytes input;                ///< One frame: a codestream, with or without boxes.
  bool input_pinned = false;  ///< It lies in Space::pinned, and needs no staging.
  Selection selection;
  size_t samples = 1;  ///< About how many are decoded, which decides what shares a batch.
  std::shared_ptr<const PictureLayout> layout;
  uint8_t* picture = nullptr;
  /// Set if the picture is in CUDA memory: the stream whose work so far must end before it is written.
  std::optional<ForeignHandle> picture_stream;

  /// With a format, a raw picture takes the place of `input`. Only its region is selected.
  std::shared_ptr<const SourceFormat> raw_format = nullptr;
  RawPicture raw{};
};

inline size_t input_bytes(const DecodeRequest& request) {
  return request.input.size() + request.raw.host_bytes();
}

struct DecodeOutcome {
  std::optional<Error> error;  ///< Why there is no picture.
  std::string damage;          ///< If not empty, why the picture is incomplete.
};

}  // namespace cudaj2k
