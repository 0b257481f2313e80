// What plays when: stretches of track files, one after the other, counted in edit units or in samples.
#pragma once

#include <algorithm>
#include <filesystem>
#include <vector>

#include "gst/stream_format.h"

namespace cudaj2k::cinema {

/// A count at one rate as the nearest count at another.
inline int64_t rescaled(int64_t count, Fraction from, Fraction to) {
  const guint64 result = gst_util_uint64_scale_round(count, guint64{1} * from.denominator * to.numerator,
                                                     guint64{1} * from.numerator * to.denominator);
  return static_cast<int64_t>(std::min<guint64>(result, INT64_MAX / 2));
}

inline constexpr Fraction kNanoseconds{GST_SECOND, 1};

struct Cue {
  std::filesystem::path file;  ///< Empty for none.
  int64_t entry = 0;
};

struct Clip {
  Cue main;  ///< Sound without a file is silence.
  Cue right_eye;
  int64_t period = 0;  ///< After which it repeats.
  int64_t start = 0;
  int64_t end = 0;

  int64_t offset_at(int64_t unit) const { return (unit - start) % period; }
  int64_t run_from(int64_t unit) const { return std::min(period - offset_at(unit), end - unit); }
};

class Timeline {
 public:
  Fraction rate;

  int64_t length() const { return clips_.empty() ? 0 : clips_.back().end; }
  const Clip& at(int64_t unit) const { return *std::ranges::upper_bound(clips_, unit, {}, &Clip::end); }

  /// It ends at `limit` if it would go on beyond that.
  void add(Clip clip, int64_t repeats, int64_t limit = INT64_MAX) {
    constexpr int64_t kMostHours = 1000;
    const double seconds = static_cast<double>(clip.period) * static_cast<double>(repeats) / rate.value();
    require(seconds + static_cast<double>(length()) / rate.value() <= kMostHours * 3600,
            "it lasts longer than the limit of ", kMostHours, " hours");
    clip.start = length();
    clip.end = std::min(clip.start + clip.period * repeats, limit);
    if (clip.end > clip.start) clips_.push_back(std::move(clip));
  }

 private:
  std::vector<Clip> clips_;
};

}  // namespace cudaj2k::cinema
