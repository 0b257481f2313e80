// What the fuzzers share. Each is one file that defines try_input().
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <vector>

#include "cuda/codestream/bytes.h"

namespace cudaj2k::fuzz {

using Data = std::vector<uint8_t>;

/// An input's last bytes say what is asked of the rest. Zeros ask for the plainest.
class Dials {
 public:
  static constexpr size_t kCount = 16;

  explicit Dials(Bytes bytes) : bytes_(bytes, "the dials") {}

  int below(int64_t count) { return static_cast<int>(bytes_.u8() % count); }

  /// From 0 to just below `whole`, which may be more than a byte holds.
  int share_of(int64_t whole) { return static_cast<int>(bytes_.u8() * whole / 256); }

  template <class Range>
  auto pick(const Range& choices) {
    return choices[below(std::ssize(choices))];
  }

 private:
  ByteReader bytes_;
};

/// It may throw Error, to refuse the input, and nothing else.
void try_input(const Data& input, Dials& dials);

template <class... Parts>
void verify(bool holds, const Parts&... complaint) {
  if (holds) return;
  ((std::cerr << "A promise is broken: ") << ... << complaint) << '\n';
  std::abort();
}

/// The machine is blamed for any exception that a batch did not expect.
inline void throw_if_refused(const std::optional<Error>& error) {
  if (!error) return;
  verify(!error->blames_machine(), error->what());
  throw Error(*error);
}

/// For what has to succeed, given what came before.
template <class Body>
auto without_refusal(const char* what, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    verify(false, what, " is refused: ", error.what());
    throw;
  }
}

}  // namespace cudaj2k::fuzz
