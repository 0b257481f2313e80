// Shares the passes of a frame's blocks out among its layers. Each pass has a slope, the distortion that it
// removes for each byte, and a histogram of bytes by slope gives the threshold for each layer.
#pragma once

#include "kernels/encode/jobs.h"
#include "kernels/intrinsics.h"

namespace cudaj2k::encode {

/// A lane for each block. It runs before ThresholdKernel to fill the histograms, and after it to `pick` the
/// layers.
struct SlopeKernel : WarpKernel {
  static constexpr int kWarpsPerBlock = 1;

  EncodeMemory memory;
  bool pick;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    for_items(warp, memory.block_count, [&](uint32_t index) {
      const auto job = load<BlockJob>(memory.blocks + index);
      const FrameJob frame = memory.frames[job.frame];
      if (frame.layers == 1) return;
      CodedBlock& block = memory.coded[index];
      FrameSlopes& slopes = memory.slopes[job.frame];
      const std::array<uint32_t, kPasses> bins =
          bins_of(block, memory.steps[job.band].weight, index - frame.first_block);
      for (int pass = 0, layer = 0; pass < block.passes(); ++pass) {
        if (!pick) global_add(slopes.bytes[bins[pass]], block.size_of(pass));
        while (pick && layer + 1 < frame.layers && bins[pass] >= slopes.thresholds[layer]) ++layer;
        block.layers[pass] = layer;
      }
    });
  }

 private:
  /// Steeper slopes have lower bins. Blocks are spread over half an octave by their numbers, so that a
  /// picture of like blocks can still be cut anywhere.
  static KERNEL_FN std::array<uint32_t, kPasses> bins_of(const CodedBlock& block, float weight,
                                                         uint32_t number) {
    const auto bin = [&](float gain, uint32_t bytes) {
      constexpr float kBinsPerOctave = 64;
      constexpr float kSteepestOctave = 56;
      const float octave = log_2(std::max(gain * weight, 1e-9F) / static_cast<float>(std::max(bytes, 1U)));
      const uint32_t jitter = number * 0x9E3779B9 >> 27;  // A Fibonacci hash, from 0 to 31.
      const float place = (kSteepestOctave - octave) * kBinsPerOctave + static_cast<float>(jitter);
      return static_cast<uint32_t>(std::min(std::max(place, 0.0F), kSlopeBins - 1.0F));
    };
    const uint32_t cleanup = bin(block.energy, block.size_of(0));
    // A new sample goes from 0 to about 1.5, and each bit of MagRef halves an interval.
    const float found = 2.25F * static_cast<float>(block.found);
    const float refined = 0.25F * 8 * static_cast<float>(block.mag_ref_size);
    std::array later = {bin(found, block.sig_prop_size), bin(refined, block.mag_ref_size)};
    // A pass cannot come before the one it follows, so where MagRef is the steeper, the two go together.
    if (later[0] > later[1] || block.found == 0)
      later[0] = later[1] = bin(found + refined, block.sig_prop_size + block.mag_ref_size);
    return {cleanup, std::max(cleanup, later[0]), std::max(cleanup, later[1])};
  }
};

/// A warp for each frame. It leaves the histogram empty again.
struct ThresholdKernel : WarpKernel {
  static constexpr int kWarpsPerBlock = 1;

  EncodeMemory memory;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    const FrameJob frame = memory.frames[warp];
    FrameSlopes& slopes = memory.slopes[warp];
    Lanes<uint32_t> starts{};
    for_bins(slopes, [&](int lane, uint32_t bytes) { starts[lane] += bytes; });
    const uint32_t total = exclusive_scan(starts);
    find_layers(frame.layers, total, starts, slopes);
    for_lanes([&](int lane) {
      for (uint32_t i = lane; i < kSlopeBins; i += kLanes) slopes.bytes[i] = 0;
    });
  }

 private:
  /// Each lane goes through a run of the bins.
  template <class Body>
  static KERNEL_FN void for_bins(const FrameSlopes& slopes, const Body& body) {
    constexpr uint32_t kRun = kSlopeBins / kLanes;
    for_lanes([&](int lane) {
      for (uint32_t i = 0; i < kRun; i += 4) {
        const auto four = load<Pack<uint32_t, 4>>(&slopes.bytes[lane * kRun + i]);
        UNROLL
        for (const uint32_t bytes : four) body(lane, bytes);
      }
    });
  }

  /// How many bins, from the first, have at most so many bytes together.
  static KERNEL_FN uint32_t bins_within(const FrameSlopes& slopes, Lanes<uint32_t> sums, uint32_t most) {
    Lanes<uint32_t> counts{};
    for_bins(slopes,
             [&](int lane, uint32_t bytes) { counts[lane] += (sums[lane] += bytes) <= most ? 1 : 0; });
    return sum_lanes(counts);
  }

  static KERNEL_FN uint32_t bytes_before(const FrameSlopes& slopes, uint32_t threshold) {
    Lanes<uint32_t> sums{};
    for_lanes([&](int lane) {
      for (uint32_t i = lane; i < threshold; i += kLanes) sums[lane] += slopes.bytes[i];
    });
    return sum_lanes(sums);
  }

  /// Each layer doubles the bytes, or with many layers a smaller step from 1/64 of them. Each takes at least
  /// a bin.
  static KERNEL_FN void find_layers(int layers, uint32_t total, const Lanes<uint32_t>& starts,
                                    FrameSlopes& slopes) {
    const float octaves = std::min(1.0F, 6.0F / static_cast<float>(std::max(layers - 1, 1)));
    uint32_t most = total;
    for (int layer = layers - 2; layer >= 0; --layer) {
      const auto share = static_cast<uint32_t>(static_cast<float>(total) *
                                               exp_2(-octaves * static_cast<float>(layers - 1 - layer)));
      const uint32_t threshold = bins_within(slopes, starts, std::min(share, std::max(most, 1U) - 1));
      most = bytes_before(slopes, threshold);
      once([&] { slopes.thresholds[layer] = threshold; });
    }
    sync();
    // Where the first bins alone outweigh the first shares, the early layers take a bin each.
    for (uint32_t layer = 0, before = 0; static_cast<int>(layer) + 1 < layers; ++layer) {
      const uint32_t least = std::min(bins_within(slopes, starts, before) + 1, +kSlopeBins);
      if (slopes.thresholds[layer] >= least) break;
      before = bytes_before(slopes, least);
      once([&] { slopes.thresholds[layer] = least; });
    }
  }
};

}  // namespace cudaj2k::encode
