// Takes a row's bytes through shared scratch, so that they reach the picture in wide, neighbouring stores
// whatever their format, alignment and ragged ends.
#pragma once

#include "kernels/rows.h"

namespace cudaj2k {

/// Each lane's `kCount` items of `kBytes`, from `item(i, lane)`, side by side in words. Only items of one or
/// two bytes may have stray bits, and only above the 16th.
template <int kBytes, int kCount, class Item>
KERNEL_FN auto pack_items(const Item& item) {
  constexpr int kWords = kBytes * kCount / 4;
  Lanes<Pack<uint32_t, kWords>> words;
  for_columns<kWords>([&](int w, int lane) {
    const int first = 4 * w / kBytes;
    uint32_t word = item(first, lane);
    if constexpr (kBytes == 1) {
      word = join_halves(word, item(first + 2, lane)) |
             join_halves(item(first + 1, lane), item(first + 3, lane)) << 8;
    } else if constexpr (kBytes == 2) {
      word = join_halves(word, item(first + 1, lane));
    } else if constexpr (kBytes == 3) {
      word = bits_from(word << 8, item(first + 1, lane), 8 + w % 3 * 8);
    }
    words[lane][w] = word;
  });
  return words;
}

/// Has a slot for each of four planes. A plane of more than two bytes a pixel takes the following slots too.
class RowStage {
 public:
  static constexpr int kBytes = 4 * kLanes * 16;

  /// Takes the bytes of the lanes that the span touches.
  template <class Words>
  KERNEL_FN void put(int slot, const Span& span, const Lanes<Words>& words) {
    for_lanes([&](int lane) {
      if (span.touches(lane))
        store_shared(start(slot), lane - (span.begin - span.x0) / kLaneColumns, words[lane]);
    });
  }

  /// Writes the span's columns, of which each lane put `lane_bytes`, from `address` on.
  KERNEL_FN void copy_out(int slot, const Span& span, int lane_bytes, uintptr_t address) {
    const int begin = span.begin % kLaneColumns * lane_bytes / kLaneColumns;
    const int end = begin + (span.end - span.begin) * lane_bytes / kLaneColumns;
    const uintptr_t origin = address - begin;
    if ((origin | begin | end) % sizeof(Vector) == 0) {
      copy_vectors(start(slot), begin, end, origin);
    } else {
      copy_words(start(slot), begin, end, origin);
    }
  }

  /// Writes the first `count` 16-bit samples, three to a word as in v210.
  KERNEL_FN void copy_out_triples(int count, uintptr_t address) {
    for_lanes([&](int lane) {
      NO_UNROLL
      for (int first = 3 * lane; first < count; first += 3 * kLanes) {
        uint32_t word = 0;
        UNROLL
        for (int i = 0; i < 3; ++i)
          word |= first + i < count ? load_shared<uint16_t>(start(0), first + i) << 10 * i : 0;
        store(as_pointer(address + first / 3 * 4), word);
      }
    });
  }

 private:
  using Vector = Pack<uint32_t, 4>;

  KERNEL_FN Vector* start(int slot) { return vectors_.data() + slot * kLanes; }

  static KERNEL_FN void copy_vectors(const Vector* from, int begin, int end, uintptr_t origin) {
    constexpr int kSize = sizeof(Vector);
    for_lanes([&](int lane) {
      NO_UNROLL
      for (int at = begin + lane * kSize; at < end; at += kLanes * kSize)
        store(as_pointer(origin + at), from[at / kSize]);
    });
  }

  /// In words that are aligned in the picture. The loose bytes before and after them take a lane each.
  static KERNEL_FN void copy_words(const Vector* from, int begin, int end, uintptr_t origin) {
    const int words_begin = std::min(begin + static_cast<int>(-(origin + begin) % 4), end);
    const int words_end = end - (end - words_begin) % 4;
    for_lanes([&](int lane) {
      NO_UNROLL
      for (int at = words_begin + 4 * lane; at < words_end; at += 4 * kLanes) {
        store(as_pointer(origin + at), bits_from(load_shared<uint32_t>(from, at >> 2),
                                                 load_shared<uint32_t>(from, (at >> 2) + 1), 8 * at));
      }
      const int loose = lane < words_begin - begin ? begin + lane : words_end + lane - (words_begin - begin);
      if (loose < end) store(as_pointer(origin + loose), load_shared<uint8_t>(from, loose));
    });
  }

  std::array<Vector, kBytes / sizeof(Vector) + 1> vectors_;  ///< copy_words() may read one word more.
};

}  // namespace cudaj2k
