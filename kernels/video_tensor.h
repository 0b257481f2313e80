// Turns raw video into a tensor in one pass, reading the picture where it lies.
#pragma once

#include "kernels/channels.h"
#include "kernels/tensor_writer.h"

namespace cudaj2k {

/// What each lane has loaded of a row: four words for each plane, where one that needs more takes the next's.
using VideoWords = Row<uint32_t, 16>;

/// As ScratchRows, for sources that have a `field`, and for the one row that was fetched last.
/// The steps are the bytes from one sample of a channel to the next.
template <int kLumaStep, int kChromaStep, bool kHalved>
struct VideoRows {
  const ConvertJob& job;
  int x0;
  VideoWords& words;

  KERNEL_FN bool has(int c) const { return c == 0 || (kHalved && c < 3) || has_source(job, c); }
  static constexpr bool halves_chroma() { return kHalved; }

  KERNEL_FN void fetch(int y) {
    fetch_channel<0>(y);
    fetch_channel<1>(y);
    fetch_channel<2>(y);
    fetch_channel<3>(y);
  }

  template <int kColumns>
  KERNEL_FN Row<float, kColumns> read(int c, int /*y*/, Tap tap) const {
    const auto field = job.sources[c].field;
    Row<float, kColumns> codes;
    for_columns<kColumns>([&](int i, int lane) {
      const int word = first_word(c, tap) + i * step(c) / 4;
      const uint32_t at = 8 * i * step(c) % 32 + field.bit;
      const uint32_t bits = step(c) == 3 && at >= 32 ? words[word + 1][lane] : words[word][lane];
      codes[i][lane] = bits_float((shift_down(bits, at) & field.mask) | float_bits(kRounder)) - kRounder;
    });
    return codes;
  }

 private:
  static constexpr int step(int c) { return PixelFormat::is_chroma(c) ? kChromaStep : kLumaStep; }
  static constexpr int columns(int c) {
    return PixelFormat::is_chroma(c) && kHalved ? kLaneColumns / 2 : kLaneColumns;
  }
  static constexpr int word_count(int c) { return columns(c) * step(c) / 4; }

  /// The channel whose words hold this one's samples too: the first for packed pixels, Cb for semi-planar Cr.
  static constexpr int holder(int c) { return kLumaStep > 2 ? 0 : c == 2 && kChromaStep > kLumaStep ? 1 : c; }
  static constexpr int first_word(int c, Tap tap) {
    return 4 * holder(c) + (kHalved && tap == Tap::other ? word_count(c) : 0);
  }

  template <int kChannel>
  KERNEL_FN void fetch_channel(int y) {
    if (holder(kChannel) != kChannel || !has(kChannel)) return;
    fetch_tap<kChannel>(y, Tap::own);
    if (columns(kChannel) < kLaneColumns && job.source_y_shift != 0) fetch_tap<kChannel>(y, Tap::other);
  }

  /// Prefetching later rows would cost a quarter of the speed, as the writes push them out of the cache.
  template <int kChannel>
  KERNEL_FN void fetch_tap(int y, Tap tap) {
    constexpr int kColumns = columns(kChannel);
    const CodePlane& plane = job.sources[kChannel];
    const Lanes<int> first = columns_within<kColumns>(plane.area, x0 / (kLaneColumns / kColumns));
    const uintptr_t row = nearest_row(plane, source_row(job, kChannel, y, tap));
    for_lanes([&](int lane) {
      const auto loaded =
          load<Pack<uint32_t, word_count(kChannel)>>(as_pointer(row + step(kChannel) * first[lane]));
      UNROLL
      for (int i = 0; i < word_count(kChannel); ++i) words[first_word(kChannel, tap) + i][lane] = loaded[i];
    });
  }
};

/// Calls `body` with the rows for a job's layout. One choice for a whole row leaves long runs without a
/// branch.
template <class Body>
KERNEL_FN void with_video_rows(const ConvertJob& job, int x0, VideoWords& words, const Body& body) {
  const int luma = job.sources[0].field.step;
  if (job.source_x_shift == 0) {
    if (luma == 1) return body(VideoRows<1, 1, false>{job, x0, words});
    if (luma == 2) return body(VideoRows<2, 2, false>{job, x0, words});
    return luma == 3 ? body(VideoRows<3, 3, false>{job, x0, words})
                     : body(VideoRows<4, 4, false>{job, x0, words});
  }
  const bool planar = job.sources[1].field.step == luma;
  if (luma == 1)
    return planar ? body(VideoRows<1, 1, true>{job, x0, words}) : body(VideoRows<1, 2, true>{job, x0, words});
  return planar ? body(VideoRows<2, 2, true>{job, x0, words}) : body(VideoRows<2, 4, true>{job, x0, words});
}

/// A warp for each strip. The next row's loads are under way while it writes one.
struct VideoTensorKernel : WarpKernel {
  struct Shared {
    ConvertJob job;
    RowStage stage;
  };

  static constexpr int kWarpsPerBlock = 1;
  static constexpr int kMinBlocksPerProcessor = 20;

  const ConvertJob* jobs;
  const Strip* strips;

  KERNEL_FN void run(uint32_t warp, Shared& shared, const Tables& /*tables*/) const {
    const Strip strip = strips[warp];
    copy_to_shared(shared.job, jobs[strip.job]);
    const ConvertJob& job = shared.job;
    const Span span = Span::with_margins(strip.x0, job.window);
    TensorWriter writer(job, span, shared.stage);
    VideoWords words{};
    with_video_rows(job, span.x0, words, [&](auto rows) { rows.fetch(strip.y0); });
    for (int y = strip.y0; y < strip.y1; ++y) {
      Colours colours;
      Row<float> alpha;
      with_video_rows(job, span.x0, words, [&](auto rows) {
        UNROLL
        for (int c = 0; c < 3; ++c) colours[c] = read_colour(rows, c, y);
        if (job.tensor.channels == 4) alpha = read_alpha(rows, y);
        rows.fetch(std::min(y + 1, strip.y1 - 1));
      });
      writer.write(y, colours, alpha);
    }
  }
};

}  // namespace cudaj2k
