// Rounds a row of pixels to codes, and writes them as a format has them in memory.
#pragma once

#include "kernels/channels.h"
#include "kernels/colour.h"
#include "kernels/row_stage.h"

namespace cudaj2k {

/// Values are shares of their channel's peak. Subsampled chroma is in each lane's even columns.
class Packer {
 public:
  KERNEL_FN Packer(const ConvertJob& job, const Span& span, bool aligned, const uint8_t* scratch,
                   RowStage& stage)
      : job_(job),
        format_(job.format),
        span_(span),
        plain_(aligned && (span.begin | span.end) % kLaneColumns == 0),
        sources_{job, span.x0, scratch},
        stage_(stage) {}

  /// Writes row `y` of the planes whose bits are set in `planes`. It fetches alpha itself.
  KERNEL_FN void write(int y, const Colours& colours, uint32_t planes) {
    if (format_.packing == Packing::pixels) {
      put_pixels(y, colours);
    } else if (format_.packing >= Packing::pairs) {
      put_pairs(y, colours);
    } else if (format_.item_bytes == 1) {
      put_planes<1>(y, colours, planes);
    } else {
      put_planes<2>(y, colours, planes);
    }
    if (plain_) return;
    sync();
    NO_UNROLL
    for (int plane = 0; plane < format_.planes; ++plane) {
      if ((planes >> plane & 1) != 0) copy_out(plane, y);
    }
    sync();
  }

 private:
  static constexpr int kPairs = kLaneColumns / 2;

  /// Turns a channel's values into its share of one word of an item.
  struct Field {
    float peak;
    uint32_t place;

    KERNEL_FN uint32_t operator()(float value) const {
      return (float_bits(multiply_add(value, peak, kRounder)) - float_bits(kRounder)) * place;
    }
  };

  KERNEL_FN Field field(int c, int word = 0) const { return {format_.peaks[c], format_.places[word][c]}; }

  KERNEL_FN uintptr_t row_address(int plane, int y) const {
    const PlaneAddress target = job_.planes[plane];
    const uint32_t row = (y - job_.window.y0) >> (PixelFormat::is_chroma(plane) ? format_.chroma_y_shift : 0);
    return target.address + uint64_t{target.pitch} * row;
  }

  /// Stores each lane's items, or stages them where that cannot be done in whole vectors.
  template <int kBytes, int kCount, class Item>
  KERNEL_FN void put(int plane, int y, const Item& item) {
    const auto words = pack_items<kBytes, kCount>(item);
    if (!plain_) {
      stage_.put(plane, span_, words);
      return;
    }
    const uintptr_t row = row_address(plane, y);
    for_lanes([&](int lane) {
      const uint32_t offset =
          static_cast<uint32_t>(span_.x(lane) - job_.window.x0) / kLaneColumns * (kBytes * kCount);
      if (span_.touches(lane)) store(as_pointer(row + offset), words[lane]);
    });
  }

  template <int kBytes, int kCount>
  KERNEL_FN void put_channel(int c, int y, const Row<float>& values) {
    put<kBytes, kCount>(c, y, [&, code = field(c)](int i, int lane) {
      return code(values[i * kLaneColumns / kCount][lane]);
    });
  }

  template <int kBytes>
  KERNEL_FN void put_planes(int y, const Colours& colours, uint32_t planes) {
    planes &= low_bits(format_.planes);
    if ((planes & 1) != 0) put_channel<kBytes, kLaneColumns>(0, y, colours[0]);
    if ((planes & 8) != 0) put_channel<kBytes, kLaneColumns>(3, y, read_alpha(sources_, y));
    if ((planes & 2) == 0) return;
    if (format_.packing == Packing::semi_planar) {
      put<2 * kBytes, kPairs>(1, y, [&, cb = field(1), cr = field(2)](int i, int lane) {
        return cb(colours[1][2 * i][lane]) + cr(colours[2][2 * i][lane]);
      });
    } else if (format_.chroma_x_shift != 0) {
      put_channel<kBytes, kPairs>(1, y, colours[1]);
      put_channel<kBytes, kPairs>(2, y, colours[2]);
    } else {
      put_channel<kBytes, kLaneColumns>(1, y, colours[1]);
      put_channel<kBytes, kLaneColumns>(2, y, colours[2]);
    }
  }

  /// Gives a function for one word of the items, from the colours of a column and a fourth value.
  KERNEL_FN auto word_of(int word, const Colours& colours) const {
    const std::array fields = {field(0, word), field(1, word), field(2, word), field(3, word)};
    return [&colours, fields](int i, int lane, float fourth) {
      return fields[0](colours[0][i][lane]) + fields[1](colours[1][i][lane]) +
             fields[2](colours[2][i][lane]) + fields[3](fourth);
    };
  }

  /// Items of one word or two, from every pixel or every second one.
  template <int kCount, class Fourth>
  KERNEL_FN void put_words(int y, const Colours& colours, const Fourth& fourth) {
    constexpr int kStep = kLaneColumns / kCount;
    const auto first = word_of(0, colours);
    if (format_.item_bytes == 4) {
      put<4, kCount>(0, y, [&](int i, int lane) { return first(i * kStep, lane, fourth(i, lane)); });
      return;
    }
    const auto second = word_of(1, colours);
    put<4, 2 * kCount>(0, y, [&](int i, int lane) {
      return (i % 2 == 0 ? first : second)(i / 2 * kStep, lane, fourth(i / 2, lane));
    });
  }

  KERNEL_FN void put_pixels(int y, const Colours& colours) {
    if (format_.item_bytes == 3) {
      put<3, kLaneColumns>(0, y, [word = word_of(0, colours)](int i, int lane) { return word(i, lane, 0); });
      return;
    }
    const Row<float> alpha = read_alpha(sources_, y);
    put_words<kLaneColumns>(y, colours, [&](int i, int lane) { return alpha[i][lane]; });
  }

  KERNEL_FN void put_pairs(int y, const Colours& colours) {
    put_words<kPairs>(y, colours, [&](int i, int lane) { return colours[0][2 * i + 1][lane]; });
  }

  KERNEL_FN void copy_out(int plane, int y) {
    const bool chroma = PixelFormat::is_chroma(plane);
    const uintptr_t row = row_address(plane, y);
    const auto x = static_cast<uint32_t>(span_.begin - job_.window.x0);
    Span span = span_;
    // An odd width still ends with a whole sample of halved chroma.
    if (chroma || format_.packing >= Packing::pairs) span.end += span.end & format_.chroma_x_shift;
    if (format_.packing == Packing::v210) {
      stage_.copy_out_triples(2 * (span.end - span.begin), row + x / 6 * 16);
    } else {
      const int lane_bytes = format_.lane_bytes(plane);
      stage_.copy_out(plane, span, lane_bytes, row + x * lane_bytes / kLaneColumns);
    }
  }

  const ConvertJob& job_;
  const PixelFormat& format_;
  Span span_;
  bool plain_;  ///< Every lane that writes at all writes whole, aligned vectors.
  ScratchRows sources_;
  RowStage& stage_;
};

}  // namespace cudaj2k
