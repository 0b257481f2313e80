// Estimates a frame's size at every octave of its steps, from one histogram of each block's magnitudes.
#pragma once

#include "kernels/encode/quad_reader.h"

namespace cudaj2k::encode {

/// About the samples whose magnitudes have one length in bits.
struct Tally {
  uint32_t samples;
  uint32_t quads;   ///< Whose largest sample is one of them.
  uint32_t excess;  ///< The sum of the bits by which each one's quad has a longer sample.

  /// A lane sees at most 128 samples, so its tally fits a word.
  static constexpr uint32_t kQuad = 1 << 8;
  static constexpr uint32_t sample(uint32_t excess) { return 1 | excess << 16; }

  constexpr void add(uint32_t word) {
    samples += word & 255;
    quads += word >> 8 & 255;
    excess += word >> 16;
  }
};

/// A warp for each block.
struct SurveyKernel : WarpKernel {
  /// By length, then by lane.
  using Shared = std::array<std::array<uint32_t, kLanes>, kLargestExponent + 1>;
  static constexpr int kWarpsPerBlock = 1;
  static constexpr int kMinBlocksPerProcessor = 32;

  EncodeMemory memory;
  SizeCurve* curves;  ///< For each frame. They start as zeros.

  KERNEL_FN void run(uint32_t warp, Shared& histograms, const Tables& /*tables*/) const {
    const auto job = load<BlockJob>(memory.blocks + warp);
    if (!memory.frames[job.frame].has_budget) return;
    for_lanes([&](int lane) {
      for (auto& counts : histograms) counts[lane] = 0;
    });
    if (job.wide) {
      count_samples(QuadReader<int32_t>(job, memory.scratch), histograms);
    } else {
      count_samples(QuadReader<int16_t>(job, memory.scratch), histograms);
    }
    sync();
    Lanes<Tally> tallies{};  // Each lane has the samples that are last significant at its octave.
    for_lanes([&](int lane) {
      const int length = octave_of(lane) + job.spare_bits + 1;
      for (int i = 0; i < kLanes && length > 0 && length <= kLargestExponent; ++i)
        tallies[lane].add(histograms[length][(lane + i) % kLanes]);  // Each lane in a bank of its own.
    });
    add_to_curve(job, tallies, curves[job.frame]);
  }

 private:
  /// Reversed, so that a prefix sum runs from the top.
  static KERNEL_FN int octave_of(int lane) { return kLanes - 1 - lane; }

  template <class Reader>
  static KERNEL_FN void count_samples(Reader reader, Shared& histograms) {
    for (uint32_t first = 0; first < reader.count(); first += kLanes) {
      const Lanes<QuadPair> pairs = reader.take(first);
      for_lanes([&](int lane) {
        UNROLL
        for (int quad = 0; quad < 8; quad += 4) {
          std::array<uint32_t, 4> magnitudes{};
          UNROLL
          for (int i = 0; i < 4; ++i) magnitudes[i] = magnitude_of(pairs[lane][quad + i]);
          count_quad(magnitudes, lane, histograms);
        }
      });
    }
  }

  /// Zeros are counted too, under a length of 0, which spares a branch.
  static KERNEL_FN void count_quad(const std::array<uint32_t, 4>& magnitudes, int lane, Shared& histograms) {
    const int longest = bit_length(magnitudes[0] | magnitudes[1] | magnitudes[2] | magnitudes[3]);
    shared_add(histograms[longest][lane], Tally::kQuad);
    UNROLL
    for (const uint32_t magnitude : magnitudes)
      shared_add(histograms[bit_length(magnitude)][lane], Tally::sample(longest - bit_length(magnitude)));
  }

  /// Each lane's value and those of the higher octaves.
  template <class Value>
  static KERNEL_FN Lanes<uint32_t> from_the_top(const Value& value) {
    Lanes<uint32_t> sums;
    for_lanes([&](int lane) { sums[lane] = value(lane); });
    exclusive_scan(sums);
    for_lanes([&](int lane) { sums[lane] += value(lane); });
    return sums;
  }

  static KERNEL_FN void add_to_curve(const BlockJob& job, const Lanes<Tally>& tallies, SizeCurve& curve) {
    const Lanes<uint32_t> samples = from_the_top([&](int lane) { return tallies[lane].samples; });
    const Lanes<uint32_t> quads = from_the_top([&](int lane) { return tallies[lane].quads; });
    const Lanes<uint32_t> excess = from_the_top([&](int lane) { return tallies[lane].excess; });
    // A sample has a bit for each octave at which it is significant.
    const Lanes<uint32_t> magnitude_bits = from_the_top([&](int lane) { return samples[lane]; });
    for_lanes([&](int lane) {
      if (samples[lane] == 0) return;
      const float bits = expected_bits(job, samples[lane], quads[lane], magnitude_bits[lane], excess[lane]);
      global_add(curve[octave_of(lane)], static_cast<uint32_t>(bits / 8));
    });
  }

  /// The bits that it takes to say which `chosen` of `all` things are.
  static KERNEL_FN float information(uint32_t chosen, uint32_t all) {
    const auto weighted = [](uint32_t count) {
      return static_cast<float>(count) * log_2(static_cast<float>(std::max(count, 1U)));
    };
    return weighted(all) - weighted(chosen) - weighted(all - chosen);
  }

  /// A least-squares fit to photographs at all rates, whose frames it predicts within about 1.5%.
  static KERNEL_FN float expected_bits(const BlockJob& job, uint32_t samples, uint32_t quads,
                                       uint32_t magnitude_bits, uint32_t excess) {
    return 61.4F + 1.539F * static_cast<float>(magnitude_bits) + 0.755F * static_cast<float>(excess) -
           0.268F * static_cast<float>(samples) - 0.116F * static_cast<float>(quads) +
           0.362F * information(quads, job.quad_columns() * job.quad_rows()) +
           1.477F * information(samples, 4 * quads);
  }
};

}  // namespace cudaj2k::encode
