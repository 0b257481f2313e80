// Finds where frames start and end in a stream of bytes, by their structure.
#pragma once

#include "cuda/codestream/bytes.h"

namespace cudaj2k {

/// Enough bytes to tell whether a frame starts.
inline constexpr size_t kFrameStartBytes = 12;

bool starts_frame(Bytes data);

/// The first place from `from` on where a frame starts, in any wrapping, or the size.
size_t find_frame_start(Bytes data, size_t from);

/// Coded bytes hold a codestream's first four now and then, so inside a frame it takes more to be sure of
/// another.
bool surely_starts_frame(Bytes data);

/// A frame of any wrapping, taken apart.
struct FileParts {
  Bytes first_boxes;  ///< Between ftyp and jp2c.
  Bytes codestream;
  Bytes last_boxes;
};

/// For a frame whose header can be read, with nothing after it.
FileParts split_file(Bytes frame);

/// Hops from box to box, marker to marker and tile-part to tile-part, and remembers where it was,
/// so that a frame that arrives in many pieces is walked once.
class FrameScanner {
 public:
  struct Answer {
    bool complete;
    size_t size;             ///< Of the frame if it is complete, or else of the data to ask again with.
    bool searching = false;  ///< Nothing says how much more the frame has.
  };

  /// `data` starts with a frame, and has at least kFrameStartBytes. If `last`, no more will come.
  /// If `may_end_here`, a JP2 file that could end with the data does, though more boxes might follow.
  Answer scan(Bytes data, bool last, bool may_end_here);

 private:
  enum class Phase : uint8_t {
    start,
    leading_boxes,
    main_header,
    tile_parts,
    open_header,
    open_tile_part,
    trailing_boxes,
    lost,
    done
  };

  size_t step(Bytes data);
  size_t hop_box(Bytes data);
  size_t hop_segment(Bytes data);
  size_t hop_tile_part(Bytes data);
  size_t hop_open_segment(Bytes data);
  size_t find_end_of_open_part(Bytes data);
  size_t find_next_frame(Bytes data);
  size_t hop(size_t bytes, Phase next);
  size_t lose_track();

  Phase phase_ = Phase::start;
  bool is_file_ = false;
  size_t position_ = 0;
  size_t last_sure_ = kFrameStartBytes;  ///< The next frame cannot start before this.
};

}  // namespace cudaj2k
