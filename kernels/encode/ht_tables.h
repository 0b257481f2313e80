// The HT cleanup pass's codes as the encoder looks them up, derived at compile time.
#pragma once

#include <bit>

#include "kernels/ht_tables.h"

namespace cudaj2k::encode {

struct QuadWord {
  uint16_t packed;

  constexpr uint32_t bits() const { return packed & 0x7F; }
  constexpr uint32_t length() const { return packed >> 8 & 7; }
  constexpr uint32_t top_known() const { return packed >> 12; }  ///< e_k
};

/// The U-VLC code of an exponent offset. That of 0 is empty.
struct OffsetWord {
  uint32_t packed;

  constexpr uint32_t prefix() const { return packed & 0xFF; }
  constexpr uint32_t prefix_length() const { return packed >> 8 & 0xFF; }
  constexpr uint32_t suffix() const { return packed >> 16 & 0xFF; }
  constexpr uint32_t suffix_length() const { return packed >> 24; }
};

struct EncodeTables {
  /// `largest` are the samples whose exponent is the quad's bound, if that has an offset.
  static constexpr uint32_t index(bool first_row, uint32_t context, uint32_t rho, uint32_t largest) {
    return (first_row ? 0 : 1 << 11) | context << 8 | rho << 4 | largest;
  }

  std::array<QuadWord, 1 << 12> quads;
  std::array<OffsetWord, 33> offsets;
};

namespace detail {

/// Of the codewords that fit a quad, takes the one that costs least, counting the MagSgn bits that it saves.
constexpr void add_codewords(EncodeTables& tables, std::span<const uint32_t> codewords, bool first_row) {
  const auto cost = [](QuadWord word) {
    return static_cast<int>(word.length()) - std::popcount(word.top_known());
  };
  for (const uint32_t digits : codewords) {
    const ht::Codeword word{digits};
    const QuadWord own{static_cast<uint16_t>(word.bits() | word.length() << 8 | word.e_k() << 12)};
    for (uint32_t largest = word.u_off(); largest < (word.u_off() != 0 ? 16 : 1); ++largest) {
      QuadWord& best = tables.quads[EncodeTables::index(first_row, word.context(), word.rho(), largest)];
      if ((largest & word.e_k()) == word.e_1() && (best.packed == 0 || cost(own) < cost(best))) best = own;
    }
  }
}

}  // namespace detail

constexpr EncodeTables make_encode_tables() {
  EncodeTables tables{};
  detail::add_codewords(tables, ht::kFirstRowCodewords, true);
  detail::add_codewords(tables, ht::kLaterRowCodewords, false);
  for (const uint32_t bits : {1, 2, 4, 0}) {  // The four prefixes.
    const ht::detail::Prefix prefix = ht::detail::read_prefix(bits);
    for (uint32_t suffix = 0;
         suffix >> prefix.suffix_length == 0 && prefix.base + suffix < tables.offsets.size(); ++suffix)
      tables.offsets[prefix.base + suffix] = {bits | prefix.length << 8 | suffix << 16 |
                                              prefix.suffix_length << 24};
  }
  return tables;
}

}  // namespace cudaj2k::encode
