#include "cuda/device/staging.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cuda/device/thread_pool.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace cudaj2k {
namespace {

/// Writes past the cache, which spares reading the destination first. memcpy does so only for far larger
/// sizes.
void copy_streaming(uint8_t* to, const uint8_t* from, size_t bytes) {
  size_t done = std::min(-reinterpret_cast<uintptr_t>(to) % 16, bytes);
  std::memcpy(to, from, done);
#ifdef __SSE2__
  for (; done + sizeof(__m128i) <= bytes; done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace

void stage(uint8_t* to, const uint8_t* from, size_t bytes) {
  constexpr size_t kPiece = 512 << 10;
  if (bytes <= 2 * kPiece) {
    std::memcpy(to, from, bytes);
    return;
  }
  constexpr size_t kThreads = 6;  // With the callers, enough to saturate the memory.
  static ThreadPool pool(std::min<size_t>(usable_cores(), kThreads));
  pool.run(static_cast<uint32_t>((bytes + kPiece - 1) / kPiece), [&](uint32_t first, uint32_t end) {
    const size_t offset = first * kPiece;
    copy_streaming(to + offset, from + offset, std::min(end * kPiece, bytes) - offset);
  });
}

void copy_rows(uint8_t* to, const uint8_t* from, size_t pitch, size_t row_bytes, size_t rows) {
  if (pitch == row_bytes) row_bytes *= std::exchange(rows, 1);
  for (size_t y = 0; y < rows; ++y) std::memcpy(to + y * pitch, from + y * pitch, row_bytes);
}

}  // namespace cudaj2k
