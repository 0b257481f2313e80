// Which samples the HT SigProp pass visits (T.814, 7.4), for its decoder and its encoder.
#pragma once

#include "kernels/intrinsics.h"

namespace cudaj2k::ht {

/// 4 by 4 samples at their turn. Its masks have bit 4 * column + row.
struct Square {
  static constexpr uint32_t kTopRow = 0x11111111;
  static constexpr uint32_t kBottomRow = kTopRow << 3;

  uint32_t column;
  uint32_t row;
  uint32_t significant;  ///< After the cleanup pass.
  uint32_t open;         ///< The block's other samples.
  uint32_t near;         ///< Those with a significant neighbour.

  /// Adds the samples above and below those of a mask.
  static KERNEL_FN uint32_t grow_vertically(uint32_t mask) {
    return mask | (mask & ~kBottomRow) << 1 | (mask & ~kTopRow) >> 1;
  }

  /// Asks `becomes_significant(sample)` of each open sample with a significant neighbour, and returns those
  /// that do.
  template <class Question>
  KERNEL_FN uint32_t propagate(const Question& becomes_significant) const {
    uint32_t found = 0;
    for (uint32_t reached = near, ahead = open; (reached & ahead) != 0;) {
      const uint32_t sample = reached & ahead & -(reached & ahead);
      ahead &= -sample << 1;
      if (becomes_significant(sample)) {
        found |= sample;
        reached |= grow_vertically(sample) * 0x11;  // In its own column and the next.
      }
    }
    return found;
  }
};

/// Takes a coder through a block's squares. It has `significant(column, row)`, for the cleanup pass's mask of
/// one, and `code(square)`, which returns the samples that SigProp makes significant.
class SigPropScan {
 public:
  KERNEL_FN SigPropScan(uint32_t width, uint32_t height, bool causal)
      : width_(width), height_(height), causal_(causal) {}

  template <class Coder>
  KERNEL_FN void run(Coder& coder) {
    for (uint32_t row = 0; 4 * row < height_; ++row) {
      uint32_t touched_left = 0;
      Ahead next = look_ahead(coder, 0, row);
      for (uint32_t column = 0; 4 * column < width_; ++column) {
        const Ahead own = next;
        next = look_ahead(coder, column + 1, row);
        const uint32_t near =
            touched_left >> 12 | own.touched | own.touched << 4 | own.touched >> 4 | next.touched << 12;
        const uint32_t found =
            coder.code({column, row, own.significant, inside(column, row) & ~own.significant, near});
        touched_left = own.touched | Square::grow_vertically(found);
        stripe_above_[column] = static_cast<uint16_t>(own.significant | found);
      }
    }
  }

 private:
  /// What is known of a square before its turn.
  struct Ahead {
    uint32_t significant;
    uint32_t touched;  ///< Samples that are significant or have such a neighbour in their own column.
  };

  template <class Coder>
  KERNEL_FN Ahead look_ahead(const Coder& coder, uint32_t column, uint32_t row) const {
    if (4 * column >= width_) return {};
    const uint32_t significant = coder.significant(column, row);
    const uint32_t above = row > 0 ? stripe_above_[column] : 0;
    const uint32_t below = causal_ || 4 * (row + 1) >= height_ ? 0 : coder.significant(column, row + 1);
    return {significant, Square::grow_vertically(significant) | (above & Square::kBottomRow) >> 3 |
                             (below & Square::kTopRow) << 3};
  }

  KERNEL_FN uint32_t inside(uint32_t column, uint32_t row) const {
    return Square::kTopRow * low_bits(std::min(height_ - 4 * row, 4U)) &
           low_bits(4 * std::min(width_ - 4 * column, 4U));
  }

  uint32_t width_;
  uint32_t height_;
  bool causal_;
  std::array<uint16_t, 1024 / 4> stripe_above_;  ///< Significance after SigProp.
};

}  // namespace cudaj2k::ht
