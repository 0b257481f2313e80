// Which part of a frame a caller wants, and which resolution and samples that takes.
#pragma once

#include <optional>

#include "cuda/codestream/header.h"
#include "cuda/plan/picture.h"

namespace cudaj2k {

/// In full-resolution pixels from the picture's corner. A width or height of 0 reaches to the picture's edge.
struct Region {
  int x = 0, y = 0;
  int width = 0, height = 0;

  bool operator==(const Region&) const = default;
  bool is_everything() const { return *this == Region{}; }

  /// Throws if it is empty, or not all inside.
  Rect within(Size picture) const;
};

struct Selection {
  Region region;
  int reduce = 0;      ///< Wavelet levels to drop. A smaller picture may drop more.
  int max_layers = 0;  ///< Or 0 for all.

  bool operator==(const Selection&) const = default;
  bool is_everything() const { return *this == Selection{}; }
};

/// How a picture comes from a frame.
struct View {
  int reduce;
  Rect region;  ///< At full resolution.
  Rect window;  ///< The region's pixels at that reduction, from the reduced picture's corner.
  bool scaled;  ///< The picture has another size than the window.
};

/// The selection's size with no resampling. `pixels` is Header::pixels(). Throws if it has none.
Size natural_size(const Rect& pixels, const Selection& selection);

/// Fills in what is not given so as to keep the aspect ratio, with a resolution's own size if one fits.
Size complete_size(const Rect& pixels, const Selection& selection, std::optional<int64_t> width,
                   std::optional<int64_t> height);

int fewest_levels(const TileParameters& parameters);

/// The smallest resolution that is large enough, dropping at most `levels` unless the selection says more.
/// Throws if the frame or the picture is past a limit.
View choose_view(const Header& header, const Selection& selection, const PictureLayout& layout, int levels);

/// Throws if the region's tiles have too many precincts or blocks. The planner would find that too, but only
/// after a picture has been allocated.
void check_division(Header& header, const Region& region);

/// About how many of a component's samples the window holds.
int64_t samples_in(const Header& header, const View& view, int component);

}  // namespace cudaj2k
