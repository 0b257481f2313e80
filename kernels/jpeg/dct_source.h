// Gives the first wavelet level its rows from DCT blocks. A lane's eight columns are one block's, so it
// transforms that by itself, and keeps the samples in shared scratch until its strip has slid past them.
#pragma once

#include "kernels/encode/jobs.h"
#include "kernels/jpeg/idct.h"
#include "kernels/jpeg/jobs.h"
#include "kernels/rows.h"

namespace cudaj2k::jpeg {

template <class Sample>
class DctSource {
 public:
  using Half = Pack<Sample, 4>;
  using Scratch = std::array<std::array<Half, kLanes>, 16>;  ///< Two for each row.
  using Fetched = std::array<Lanes<Half>, 2>;
  static constexpr int kComponents = 1;
  static_assert(kLaneColumns == 8);

  KERNEL_FN DctSource(const encode::AnalysisJob& job, const Span& span, const uint8_t* /*scratch*/,
                      Scratch& rows)
      : job_(job), rows_(rows) {
    const BlockOrder order = job.blocks;
    const Lanes<int> columns = columns_within<kLaneColumns>(job.area, span.x0);
    for_lanes([&](int lane) {
      const uint32_t column = (job.corner_x + columns[lane]) / 8;
      offsets_[lane] = (column / order.across * order.mcu_blocks + column % order.across) * kBlockBytes;
    });
  }

  KERNEL_FN Fetched fetch(int y, int /*ahead*/) {
    const uint32_t row = job_.corner_y + y;
    if (row / 8 != held_) transform(held_ = row / 8);
    Fetched fetched;
    for_columns<2>([&](int half, int lane) { fetched[half][lane] = rows_[row % 8 * 2 + half][lane]; });
    return fetched;
  }

  KERNEL_FN std::array<Row<Sample>, 1> take(const Fetched& fetched) const {
    std::array<Row<Sample>, 1> rows;
    for_columns([&](int i, int lane) { rows[0][i][lane] = fetched[i / 4][lane][i % 4]; });
    return rows;
  }

 private:
  KERNEL_FN uintptr_t address_of(uint32_t block_row) const {
    const BlockOrder order = job_.blocks;
    return job_.sources[0].origin + uint64_t{job_.sources[0].pitch} * (block_row / order.down) +
           block_row % order.down * order.across * kBlockBytes;
  }

  KERNEL_UNIT void transform(uint32_t block_row) {
    const uintptr_t row = address_of(block_row);
    const uintptr_t next_row =
        address_of(std::min<uint32_t>(block_row + 1, (job_.corner_y + job_.area.y1 - 1) / 8));
    for_lanes([&](int lane) {
      prefetch(as_pointer(next_row + offsets_[lane]));
      transform_block(load_block(row + offsets_[lane]), lane);
    });
  }

  using Words = Pack<uint32_t, kBlockSamples / 2>;

  KERNEL_FN Words load_block(uintptr_t block) const {
    const uintptr_t bases = job_.blocks.dc_bases;
    const uint32_t base = bases != 0 ? load<uint16_t>(as_pointer(bases + dc_base_offset(block))) : 0;
    auto words = load<Words>(as_pointer(block));
    words[0] = join_halves(words[0] + base, words[0] >> 16);
    return words;
  }

  KERNEL_FN void transform_block(const Words& words, int lane) const {
    const Arithmetic<Sample> math(job_.peak);
    Eight<Eight<Sample>> block;
    UNROLL
    for (int x = 0; x < 8; ++x) {
      Eight<Sample> column;
      UNROLL
      for (int y = 0; y < 8; ++y) column[y] = static_cast<int16_t>(words[4 * y + x / 2] >> x % 2 * 16);
      column = inverse_dct(math, 0, column);
      UNROLL
      for (int y = 0; y < 8; ++y) block[y][x] = column[y];
    }
    const auto most = static_cast<Sample>(job_.peak >> 1);
    UNROLL
    for (int y = 0; y < 8; ++y) {
      const Eight<Sample> samples = inverse_dct(math, 1, block[y]);
      std::array<Half, 2> halves;
      UNROLL
      for (int x = 0; x < 8; ++x) halves[x / 4][x % 4] = std::min(std::max(samples[x], -most - 1), most);
      rows_[2 * y][lane] = halves[0];
      rows_[2 * y + 1][lane] = halves[1];
    }
  }

  const encode::AnalysisJob& job_;
  Scratch& rows_;
  Lanes<uint32_t> offsets_;
  uint32_t held_ = ~0U;  ///< The row of blocks in the scratch.
};

}  // namespace cudaj2k::jpeg
