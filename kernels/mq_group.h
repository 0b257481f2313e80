// The three coding passes (T.800, D.3) on a group of 8 columns by 4 rows, held as bit masks.
// Dilation and find-first-set lead straight to the next sample that has a decision.
#pragma once

#include "kernels/mq_decoder.h"

namespace cudaj2k::mq {

/// A group with a border of one sample: 10 columns of 6 bits, so that the scan order is that of the bits.
using Mask = uint64_t;

inline constexpr int kColumnBits = 6;
inline constexpr int kFirstSample = kColumnBits + 1;
inline constexpr Mask kTopRow = Mask{0x041041041041} << kFirstSample;
inline constexpr Mask kBottomRow = kTopRow << 3;
inline constexpr Mask kSamples = kTopRow * 15;

/// What neighbours need to know.
struct alignas(16) Significance {
  Mask significant;
  Mask signs;  ///< For a sample that is not significant: this plane's SigProp pass has coded it.
};

/// What only the group itself needs.
struct alignas(16) Magnitudes {
  Mask refined;
  Mask bits;  ///< The ones of this bit-plane so far.
};

enum class Pass : uint8_t { cleanup, sig_prop, mag_ref };

class GroupDecoder {
 public:
  KERNEL_FN GroupDecoder(Decoder& decoder, const Tables& tables, uint32_t orientation)
      : decoder_(decoder),
        significance_contexts_(tables.significance_contexts[orientation]),
        sign_contexts_(tables.sign_contexts) {}

  /// `inside` are the group's samples that lie within the block.
  template <Pass kPass>
  KERNEL_FN void decode(Mask inside, bool raw, Significance& window, Magnitudes& own) {
    if constexpr (kPass == Pass::sig_prop) propagate(inside, raw, window, own);
    if constexpr (kPass == Pass::mag_ref) refine(raw, window, own);
    if constexpr (kPass == Pass::cleanup) clean_up(inside, window, own);
  }

 private:
  static KERNEL_FN Mask lowest(Mask mask) { return mask & -mask; }

  static KERNEL_FN Mask after(Mask sample) { return -sample ^ sample; }

  /// The shift that brings a sample's top-left neighbour to bit 0.
  static KERNEL_FN int corner_of(Mask sample) {
    const auto low = static_cast<uint32_t>(sample);
    return top_bit(low | static_cast<uint32_t>(sample >> 32)) +
           (low == 0 ? 32 - kFirstSample : -kFirstSample);
  }

  static constexpr uint32_t kNeighbourhood = 0b000111'000111'000111;

  /// See Neighbour. The right column is folded into the gap between the other two.
  static KERNEL_FN uint32_t neighbours(Mask mask, int corner) {
    const uint32_t near = static_cast<uint32_t>(mask >> corner) & kNeighbourhood;
    return (near | near >> 9) & 511;
  }

  /// The samples that have a neighbour in the mask.
  static KERNEL_FN Mask next_to(Mask mask) {
    const Mask vertical = mask << 1 | mask >> 1;
    return vertical | (vertical | mask) << kColumnBits | (vertical | mask) >> kColumnBits;
  }

  KERNEL_FN uint32_t decide(bool raw, uint32_t context) {
    return raw ? decoder_.raw_bit() : decoder_.decide(context);
  }

  /// D.3.2
  KERNEL_FN void make_significant(Mask sample, int corner, bool raw, Significance& window, Magnitudes& own) {
    const uint32_t context = sign_contexts_[(neighbours(window.significant, corner) & kSides) |
                                            (neighbours(window.signs, corner) & kSides) >> 1];
    const uint32_t negative = decide(raw, context >> 1) ^ (raw ? 0 : context & 1);
    window.significant |= sample;
    window.signs = negative != 0 ? window.signs | sample : window.signs & ~sample;
    own.bits |= sample;
  }

  /// D.3.1
  KERNEL_FN void propagate(Mask inside, bool raw, Significance& window, Magnitudes& own) {
    Mask open = inside & ~window.significant;
    for (Mask due = next_to(window.significant) & open; due != 0; due &= open) {
      const Mask sample = lowest(due);
      const int corner = corner_of(sample);
      open &= after(sample);
      window.signs |= sample;
      if (decide(raw, significance_contexts_[neighbours(window.significant, corner)]) == 0) continue;
      make_significant(sample, corner, raw, window, own);
      due |= Mask{kNeighbourhood} << corner;
    }
  }

  /// D.3.3
  KERNEL_FN void refine(bool raw, const Significance& window, Magnitudes& own) {
    const Mask crowded = next_to(window.significant);
    const Mask all = window.significant & kSamples & ~own.bits;
    for (Mask due = all; due != 0; due &= due - 1) {
      const Mask sample = lowest(due);
      const uint32_t context = kFirstRefinementContext + ((own.refined & sample) != 0 ? 2
                                                          : (crowded & sample) != 0   ? 1
                                                                                      : 0);
      own.bits |= decide(raw, context) != 0 ? sample : 0;
    }
    own.refined = all;
  }

  /// D.3.4. A whole column with nothing significant near it is coded as a run.
  KERNEL_FN void clean_up(Mask inside, Significance& window, Magnitudes& own) {
    constexpr uint32_t kThreeColumns = (1 << 3 * kColumnBits) - 1;
    constexpr uint32_t kWholeColumn = 0b1111;
    const Mask column_tops = (inside & kBottomRow) >> 3;
    for (Mask due = inside & ~(window.significant | window.signs); due != 0;) {
      Mask sample = lowest(due);
      int corner = corner_of(sample);
      const bool run = (sample & column_tops) != 0 &&
                       (static_cast<uint32_t>(window.significant >> corner) & kThreeColumns) == 0;
      const uint32_t context = significance_contexts_[neighbours(window.significant, corner)];
      if (decoder_.decide(run ? uint32_t{kRunContext} : context) == 0) {
        due ^= sample * (run ? kWholeColumn : 1);
        continue;
      }
      if (run) {
        const int row = static_cast<int>(decoder_.uniform_bits(2));
        sample <<= row;
        corner += row;
      }
      make_significant(sample, corner, false, window, own);
      due &= after(sample);
    }
    window.signs &= window.significant;  // Forgets what SigProp coded.
  }

  Decoder& decoder_;
  const std::array<uint8_t, 512>& significance_contexts_;
  const std::array<uint8_t, 512>& sign_contexts_;
};

}  // namespace cudaj2k::mq
