// The look-up tables of the Part 1 block coder (T.800, Annexes C and D), derived at compile time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace cudaj2k::mq {

enum Context : uint8_t {
  kFirstSignContext = 9,
  kFirstRefinementContext = 14,
  kRunContext = 17,
  kUniformContext = 18,
  kContextCount = 19
};

/// A context's state: all that a decision needs, in one word.
struct State {
  uint32_t bits;

  constexpr uint32_t probability() const { return bits & 0xFFFF0000; }  ///< Qe, at the top.
  constexpr uint32_t likely_symbol() const { return bits & 1; }
  /// The index of the state that follows a renormalisation.
  constexpr uint32_t next(bool unlikely) const { return (unlikely ? bits >> 9 : bits >> 1) & 127; }
};

/// A sample's 3 by 3 neighbourhood as an index: three bits, top first, for each of the left,
/// the right and the sample's own column.
enum Neighbour : uint16_t {
  kWest = 1 << 1,
  kEast = 1 << 4,
  kNorth = 1 << 6,
  kSouth = 1 << 8,
  kCorners = 0b101101,
  kSides = kWest | kEast | kNorth | kSouth,
};

struct alignas(16) Tables {
  std::array<State, 96> states;  ///< At twice the row of table C.2, plus the likely symbol.
  /// For LL and LH, for HL, and for HH.
  std::array<std::array<uint8_t, 512>, 3> significance_contexts;
  /// Indexed by the four sides' significance, each with its sign in the bit below.
  /// Twice the context, plus 1 if the decision is the opposite of the sign.
  std::array<uint8_t, 512> sign_contexts;
};

/// Table D.7
constexpr uint32_t initial_state(int context) {
  return 2 * (context == 0 ? 4 : context == kRunContext ? 3 : context == kUniformContext ? 46 : 0);
}

namespace detail {

struct Row {
  uint32_t probability, after_likely, after_unlikely, swaps;
};

/// Table C.2
inline constexpr std::array<Row, 47> kRows = {{
    {0x5601, 1, 1, 1},   {0x3401, 2, 6, 0},   {0x1801, 3, 9, 0},   {0x0AC1, 4, 12, 0},  {0x0521, 5, 29, 0},
    {0x0221, 38, 33, 0}, {0x5601, 7, 6, 1},   {0x5401, 8, 14, 0},  {0x4801, 9, 14, 0},  {0x3801, 10, 14, 0},
    {0x3001, 11, 17, 0}, {0x2401, 12, 18, 0}, {0x1C01, 13, 20, 0}, {0x1601, 29, 21, 0}, {0x5601, 15, 14, 1},
    {0x5401, 16, 14, 0}, {0x5101, 17, 15, 0}, {0x4801, 18, 16, 0}, {0x3801, 19, 17, 0}, {0x3401, 20, 18, 0},
    {0x3001, 21, 19, 0}, {0x2801, 22, 19, 0}, {0x2401, 23, 20, 0}, {0x2201, 24, 21, 0}, {0x1C01, 25, 22, 0},
    {0x1801, 26, 23, 0}, {0x1601, 27, 24, 0}, {0x1401, 28, 25, 0}, {0x1201, 29, 26, 0}, {0x1101, 30, 27, 0},
    {0x0AC1, 31, 28, 0}, {0x09C1, 32, 29, 0}, {0x08A1, 33, 30, 0}, {0x0521, 34, 31, 0}, {0x0441, 35, 32, 0},
    {0x02A1, 36, 33, 0}, {0x0221, 37, 34, 0}, {0x0141, 38, 35, 0}, {0x0111, 39, 36, 0}, {0x0085, 40, 37, 0},
    {0x0049, 41, 38, 0}, {0x0025, 42, 39, 0}, {0x0015, 43, 40, 0}, {0x0009, 44, 41, 0}, {0x0005, 45, 42, 0},
    {0x0001, 45, 43, 0}, {0x5601, 46, 46, 0},
}};

/// Table D.1, for the bands that are low-pass `along` one direction.
constexpr uint8_t directional_context(int along, int across, int corners) {
  if (along == 2) return 8;
  if (along == 1) return across > 0 ? 7 : corners > 0 ? 6 : 5;
  return across > 0 ? 2 + across : std::min(corners, 2);
}

constexpr uint8_t diagonal_context(int sides, int corners) {
  if (corners >= 3) return 8;
  return corners == 2 ? 6 + std::min(sides, 1) : 3 * corners + std::min(sides, 2);
}

/// Tables D.2 and D.3
constexpr uint8_t sign_context(uint32_t index) {
  const auto vote = [&](uint32_t side) {
    return (index & side) == 0 ? 0 : (index & side >> 1) != 0 ? -1 : 1;
  };
  const int both =
      3 * std::clamp(vote(kWest) + vote(kEast), -1, 1) + std::clamp(vote(kNorth) + vote(kSouth), -1, 1);
  return both < 0 ? 2 * (kFirstSignContext - both) + 1 : 2 * (kFirstSignContext + both);
}

}  // namespace detail

constexpr Tables make_tables() {
  Tables tables{};
  for (uint32_t i = 0; i < 2 * detail::kRows.size(); ++i) {
    const detail::Row& row = detail::kRows[i / 2];
    const uint32_t likely = i % 2;
    tables.states[i] = {row.probability << 16 | (2 * row.after_unlikely + (likely ^ row.swaps)) << 9 |
                        (2 * row.after_likely + likely) << 1 | likely};
  }
  for (uint32_t i = 0; i < 512; ++i) {
    const int horizontal = std::popcount(i & (kWest | kEast));
    const int vertical = std::popcount(i & (kNorth | kSouth));
    const int corners = std::popcount(i & kCorners);
    tables.significance_contexts[0][i] = detail::directional_context(horizontal, vertical, corners);
    tables.significance_contexts[1][i] = detail::directional_context(vertical, horizontal, corners);
    tables.significance_contexts[2][i] = detail::diagonal_context(horizontal + vertical, corners);
    tables.sign_contexts[i] = detail::sign_context(i);
  }
  return tables;
}

}  // namespace cudaj2k::mq
