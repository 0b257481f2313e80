// Reads the four bands of a wavelet level row by row, a pair of rows ahead of their use.
#pragma once

#include "kernels/lifting.h"

namespace cudaj2k {

template <class Filter, class Index, int kComponents>
class BandReader {
 public:
  using Sample = Filter::Sample;

  KERNEL_FN BandReader(const SynthesisJob& job, const Span& span, const uint8_t* scratch,
                       const uint16_t* cells)
      : job_(job),
        area_(job.area),
        low_(reinterpret_cast<const Sample*>(scratch + job.low)),
        high_(reinterpret_cast<const Index*>(scratch + job.high)),
        cells_(cells + job.cells) {
    // Lanes outside the area read their nearest neighbour's columns; nothing of them reaches the result.
    const int first = job.area.x0 / 2 / kColumns * kColumns;
    const int last = (job.area.x1 - 1) / 2 / kColumns * kColumns;
    for_lanes([&](int lane) { column_[lane] = std::min(std::max(span.x(lane) / 2, first), last); });
  }

  /// Chooses the pair of rows that fetch() reads.
  KERNEL_FN void seek(int pair) {
    ahead_ = pair >= 0 && 2 * (pair + kPrefetchPairs) < area_.y1 ? kPrefetchPairs * job_.pitch : 0;
    UNROLL
    for (int parity = 0; parity < 2; ++parity) {
      const int y = reflect_row(2 * pair + parity, area_);
      Place& place = places_[parity];
      place.offset = std::max(y, 0) / 2 * job_.pitch;
      const int cell_row = y < 0 ? -1 : (y / 2 + job_.cell_y0) >> job_.cell_height_log2;
      if (cell_row != place.cell_row) enter_cell_row(place, cell_row);
    }
  }

  KERNEL_FN void fetch(int c) {
    Fetched& bands = fetched_[c];
    for_lanes([&](int lane) {
      const uint32_t even = places_[0].offset + column_[lane];
      const uint32_t odd = places_[1].offset + column_[lane];
      bands.low[lane] = places_[0].cell_row >= 0 ? load<Lows>(low_ + (c * job_.plane_size + even)) : Lows{};
      UNROLL
      for (int band = 0; band < 3; ++band) {
        const int plane = 3 * c + band;
        const bool present = (places_[band == 0 ? 0 : 1].present[lane] >> plane & 1) != 0;
        const Index* address = high_ + (plane * job_.plane_size + (band == 0 ? even : odd));
        bands.high[band][lane] = present ? load<Highs>(address) : Highs{};
        if (present) prefetch(address + ahead_);
      }
      prefetch(low_ + (c * job_.plane_size + even) + ahead_);
    });
  }

  /// Dequantises and interleaves what fetch() read.
  KERNEL_FN void take(int c, Row<Sample>& even, Row<Sample>& odd) const {
    const Fetched& bands = fetched_[c];
    const std::array<float, 4> gains = job_.gains[c];
    for_lanes([&](int lane) {
      UNROLL
      for (int i = 0; i < kColumns; ++i) {
        even[2 * i][lane] = Filter::scale(bands.low[lane][i], gains[0]);
        even[2 * i + 1][lane] = Filter::scale(unpack(bands.high[0][lane], i), gains[1]);
        odd[2 * i][lane] = Filter::scale(unpack(bands.high[1][lane], i), gains[2]);
        odd[2 * i + 1][lane] = Filter::scale(unpack(bands.high[2][lane], i), gains[3]);
      }
    });
  }

 private:
  static constexpr int kColumns = kLaneColumns / 2;
  /// Registers hold the next pair of rows; the cache is asked for one further on.
  static constexpr int kPrefetchPairs = 2;
  using Lows = Pack<Sample, kColumns>;
  /// Kept as words: unpacking at the load would wait for it.
  using Highs = Pack<int32_t, kColumns * sizeof(Index) / 4>;

  struct Fetched {
    Lanes<Lows> low;
    std::array<Lanes<Highs>, 3> high;
  };

  struct Place {
    uint32_t offset;
    int cell_row = -1;          ///< -1 for a row of zeros.
    Lanes<uint32_t> present{};  ///< The bits of each lane's cell (see SynthesisJob).
  };

  static KERNEL_FN int32_t unpack(const Highs& words, int i) {
    if constexpr (sizeof(Index) == 4) return words[i];
    return i % 2 == 0 ? static_cast<int16_t>(words[i / 2]) : words[i / 2] >> 16;
  }

  KERNEL_FN void enter_cell_row(Place& place, int cell_row) const {
    place.cell_row = cell_row;
    for_lanes([&](int lane) {
      const uint32_t cell =
          cell_row * job_.cell_pitch + ((column_[lane] + job_.cell_x0) >> job_.cell_width_log2);
      place.present[lane] = cell_row < 0 ? 0 : load<uint16_t>(cells_ + cell) >> job_.first_cell_bit;
    });
  }

  const SynthesisJob& job_;
  Area area_;
  uint32_t ahead_ = 0;  ///< From the row fetched to the one prefetched.
  const Sample* low_;
  const Index* high_;
  const uint16_t* cells_;
  Lanes<int> column_;
  std::array<Place, 2> places_;  ///< Of the even and of the odd row.
  std::array<Fetched, kComponents> fetched_;
};

}  // namespace cudaj2k
