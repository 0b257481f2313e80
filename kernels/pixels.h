// The last step of decoding: colour transform, level shift, clamping and the write to the picture.
#pragma once

#include <span>

#include "kernels/filters.h"
#include "kernels/picture_job.h"

namespace cudaj2k {

template <class Sample>
using Row = std::array<Lanes<Sample>, kLaneColumns>;

/// The columns that a warp holds: lane i has kLaneColumns from x0 + i * kLaneColumns.
/// It writes those within [begin, end).
struct Span {
  int x0;
  int begin;
  int end;

  KERNEL_FN int x(int lane) const { return x0 + lane * kLaneColumns; }
  KERNEL_FN bool touches(int lane) const { return x(lane) + kLaneColumns > begin && x(lane) < end; }
  KERNEL_FN bool covers(int lane) const { return x(lane) >= begin && x(lane) + kLaneColumns <= end; }
};

/// With `kWhole`, every lane that writes at all writes one vector, and no depth changes.
template <class Filter, int kComponents, bool kWhole>
class PixelWriter {
 public:
  using Rows = std::array<Row<typename Filter::Sample>, kComponents>;

  KERNEL_FN PixelWriter(const PixelTargets& targets, const Span& span) : targets_(targets), span_(span) {}

  /// Codes are looked up in the palette, unless it is empty.
  KERNEL_FN void write(int y, Rows& rows, std::span<const uint16_t> palette = {}) const {
    if constexpr (kComponents == 3) to_rgb(rows);
    UNROLL
    for (int c = 0; c < kComponents; ++c) {
      const PixelTarget& target = targets_.components[c];
      const Row<uint32_t> codes = to_codes(target, rows[c], palette);
      const uintptr_t row = target.origin + uint64_t{target.pitch} * static_cast<uint32_t>(y);
      if (targets_.sample_bytes == 2) {
        store_row<uint16_t>(row, target.step, codes);
      } else {
        store_row<uint8_t>(row, target.step, codes);
      }
    }
  }

 private:
  static KERNEL_FN void* as_pointer(uintptr_t address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): origins may lie outside the picture
    return reinterpret_cast<void*>(address);
  }

  static KERNEL_FN void to_rgb(Rows& rows) {
    UNROLL
    for (int i = 0; i < kLaneColumns; ++i) {
      for_lanes([&](int lane) {
        const auto rgb = Filter::to_rgb(rows[0][i][lane], rows[1][i][lane], rows[2][i][lane]);
        UNROLL
        for (int c = 0; c < 3; ++c) rows[c][i][lane] = rgb[c];
      });
    }
  }

  KERNEL_FN Row<uint32_t> to_codes(const PixelTarget& target, const Row<typename Filter::Sample>& row,
                                   std::span<const uint16_t> palette) const {
    const CodeRange range = target.range;
    Row<uint32_t> codes;
    UNROLL
    for (int i = 0; i < kLaneColumns; ++i) {
      for_lanes([&](int lane) { codes[i][lane] = Filter::to_code(row[i][lane], range); });
    }
    UNROLL
    for (int i = 0; i < kLaneColumns && !kWhole; ++i) {
      for_lanes([&](int lane) {
        uint32_t code = codes[i][lane] & 0xFFFF;
        if (!palette.empty()) code = palette[std::min<size_t>(code, palette.size() - 1)];
        codes[i][lane] = code * target.gain >> target.shift;
      });
    }
    return codes;
  }

  template <class Code>
  KERNEL_FN void store_row(uintptr_t row, uint32_t step, const Row<uint32_t>& codes) const {
    const auto vectors = pack<Code>(codes);
    const bool aligned = kWhole || targets_.vectors;
    for_lanes([&](int lane) {
      const uintptr_t address = row + static_cast<uint32_t>(span_.x(lane) * step);
      if (aligned && span_.covers(lane)) {
        store(as_pointer(address), vectors[lane]);
      } else if (!kWhole && span_.touches(lane)) {
        store_each<Code>(address, step, codes, lane);
      }
    });
  }

  /// In a loop of its own, apart from the stores and their conditions, so that the CPU gets vector code.
  template <class Code>
  static KERNEL_FN auto pack(const Row<uint32_t>& codes) {
    constexpr int kPerWord = 4 / sizeof(Code);
    Lanes<Pack<uint32_t, kLaneColumns / kPerWord>> vectors;
    for_lanes([&](int lane) {
      UNROLL
      for (int i = 0; i < kLaneColumns; i += kPerWord) {
        uint32_t word = join_halves(codes[i][lane], codes[i + kPerWord / 2][lane]);
        if constexpr (kPerWord == 4) word |= join_halves(codes[i + 1][lane], codes[i + 3][lane]) << 8;
        vectors[lane][i / kPerWord] = word;
      }
    });
    return vectors;
  }

  template <class Code>
  KERNEL_FN void store_each(uintptr_t address, uint32_t step, const Row<uint32_t>& codes, int lane) const {
    UNROLL
    for (int i = 0; i < kLaneColumns; ++i, address += step) {
      const int x = span_.x(lane) + i;
      if (x >= span_.begin && x < span_.end) store(as_pointer(address), static_cast<Code>(codes[i][lane]));
    }
  }

  const PixelTargets& targets_;
  Span span_;
};

/// A warp for each strip.
template <class Filter, int kComponents>
struct StoreKernel : WarpKernel {
  const StoreJob* jobs;
  const Strip* strips;
  const uint16_t* palettes;
  const uint8_t* scratch;

  KERNEL_FN void run(uint32_t warp, Shared& /*shared*/, const Tables& /*tables*/) const {
    const Strip strip = strips[warp];
    const StoreJob& job = jobs[strip.job];
    const Span span{strip.x0, job.area.x0, job.area.x1};
    const PixelWriter<Filter, kComponents, false> writer(job.pixels, span);
    for (int y = std::max(strip.y0, job.area.y0); y < strip.y1; ++y) {
      typename PixelWriter<Filter, kComponents, false>::Rows rows{};
      UNROLL
      for (int c = 0; c < kComponents; ++c) {
        if (job.source.x0 < job.source.x1) read(job, c, span, y, rows[c]);
      }
      writer.write(y, rows, {palettes + job.palette, job.palette_size});
    }
  }

 private:
  using Sample = Filter::Sample;

  KERNEL_FN void read(const StoreJob& job, int c, const Span& span, int y, Row<Sample>& row) const {
    const uint64_t offset =
        job.plane_origins[c] + uint64_t{job.plane_pitches[c]} * std::min(y, job.source.y1 - 1);
    UNROLL
    for (int i = 0; i < kLaneColumns; ++i) {
      for_lanes([&](int lane) {
        const int x = std::min(std::max(span.x(lane) + i, job.source.x0), job.source.x1 - 1);
        row[i][lane] = load<Sample>(scratch + (offset + x * sizeof(Sample)));
      });
    }
  }
};

}  // namespace cudaj2k
