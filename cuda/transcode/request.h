// What a caller asks of a transcoder, and what it gets back.
#pragma once

#include <algorithm>

#include "cuda/codestream/header.h"
#include "cuda/encode/request.h"
#include "cuda/task.h"

namespace cudaj2k::transcode {

enum class Kind : uint8_t { jpeg, part1 };

/// The caller keeps the input alive until the outcome is received.
struct Request {
  Bytes input;
  bool input_pinned = false;
  size_t samples = 1;                ///< Transcoder::weigh()
  std::optional<Wrapping> wrapping;  ///< Without one, JPEG becomes JPH and Part 1 keeps its kind.
  encode::Settings settings;         ///< For JPEG.
  encode::Allocate allocate;
  /// What the boxes are to say of a bare Part 1 frame that becomes a file, if the caller knows.
  std::function<BoxInfo(const Header&)> describe;
};

inline size_t input_bytes(const Request& request) { return request.input.size(); }

/// Some cameras fill their buffers after the picture. Leaving that out needs no note.
inline bool is_padding(Bytes rest) {
  return std::ranges::all_of(rest, [](uint8_t byte) { return byte == 0 || byte == 0xFF; });
}

struct Outcome {
  std::optional<Error> error;  ///< Why there is no frame, though room may have been taken for one.
  std::string note;            ///< What was left out, if anything.
  std::string doubt;           ///< Why the input may be damaged, though the result holds all that it did.
  bool unchanged = false;      ///< The input is the result, and no room was taken.
  std::shared_ptr<const encode::Coding>
      coding;  ///< For JPEG. Its boxes say what the picture means, written or not.
};

using Task = cudaj2k::Task<Request, Outcome>;

}  // namespace cudaj2k::transcode
