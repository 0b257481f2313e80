// A change of format can cost gigabytes or end a recording, so one damaged header must not cause it.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "cuda/codestream/tile_reader.h"
#include "cuda/plan/cost.h"

namespace cudaj2k {

/// Why a frame's packets do not bear out its header, or nothing.
inline std::string doubt_about(Header& header, Bytes frame) {
  constexpr size_t kLayoutsWorthReading = 16 << 20;
  if (estimate_cost(header).layouts > kLayoutsWorthReading + 32 * frame.size())
    return "it is far too short for that";
  return TileReader().find_damage(header, frame);
}

/// Such a frame is legal, and its packets fit it, but no source changes so.
inline bool one_colour_has_changed(const Canvas& before, const Canvas& now) {
  const size_t count = now.components.size();
  if (count < 3 || count != before.components.size() || now.image != before.image) return false;
  int changed = 0;
  for (size_t c = 0; c < 3; ++c) {
    if (before.components[c].format() != before.components[0].format()) return false;
    changed += now.components[c].format() != before.components[c].format() ? 1 : 0;
  }
  return changed == 1;
}

/// Encoders give a frame of one tile that tile's size, so a real change would have changed both.
inline bool has_left_its_tile(const Canvas& before, const Canvas& now) {
  return before.first_tile == before.image && now.first_tile == before.first_tile &&
         now.image != before.image;
}

template <class Format>
class FormatGuard {
 public:
  /// For each frame of an element that passes them on either way: whether to keep the old caps for it.
  bool doubts(const Format& claimed, Header& header, Bytes frame) {
    return is_news(claimed, header) &&
           (has_left_its_tile(steady_canvas_, header.canvas) || !objection(header, frame).empty());
  }

  /// For each frame of one that would drop it. Throws why its format is not believed.
  void check(const Format& claimed, Header& header, Bytes frame) {
    if (!is_news(claimed, header)) return;
    if (const std::string doubt = objection(header, frame); !doubt.empty())
      throw Error(Fault::damaged, "it claims to be ", to_string(claimed), ", unlike the frames before, but ",
                  doubt);
  }

 private:
  /// A stream is steady at its start, and once two frames in a row have one format. Another then has to be
  /// borne out by the packets, or by the frame before.
  bool is_news(const Format& claimed, const Header& header) {
    if (std::exchange(last_, claimed).value_or(claimed) == claimed && steady_ != claimed) {
      steady_ = claimed;
      steady_canvas_ = header.canvas;
    }
    return steady_ && steady_ != claimed;
  }

  std::string objection(Header& header, Bytes frame) {
    if (one_colour_has_changed(steady_canvas_, header.canvas))
      return "only one of its colours has another depth or sign";
    std::string doubt = doubt_about(header, frame);
    if (doubt.empty()) steady_.reset();
    return doubt;
  }

  std::optional<Format> last_;
  std::optional<Format> steady_;
  Canvas steady_canvas_;
};

}  // namespace cudaj2k
