// Bit operations and memory accesses that each machine has its own instruction for.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <numbers>
#include <numeric>
#include <utility>

#include "kernels/warp.h"

namespace cudaj2k {

/// Neighbouring values that move in one aligned access.
template <class T, int kCount>
struct alignas(std::gcd(16, sizeof(T) * kCount)) Pack : std::array<T, kCount> {};

#ifdef __CUDACC__

KERNEL_FN int count_ones(uint32_t x) { return __popc(x); }
KERNEL_FN int top_bit(uint32_t x) {
  int position;
  asm("bfind.u32 %0, %1;" : "=r"(position) : "r"(x));
  return position;
}
KERNEL_FN uint32_t shift_down(uint32_t x, uint32_t count) { return __funnelshift_r(x, 0, count); }
KERNEL_FN uint32_t shift_up(uint32_t x, uint32_t count) { return __funnelshift_l(0, x, count); }
KERNEL_FN uint32_t swap_bytes(uint32_t x) { return __byte_perm(x, 0, 0x0123); }
KERNEL_FN uint32_t reverse_bits(uint32_t x) { return __brev(x); }
KERNEL_FN uint32_t minimum_halves(uint32_t a, uint32_t b) { return __vminu2(a, b); }
KERNEL_FN uint32_t multiply_high(uint32_t a, uint32_t b) { return __umulhi(a, b); }
KERNEL_FN uint32_t bits_from(uint32_t low, uint32_t high, uint32_t at) {
  return __funnelshift_r(low, high, at);
}
KERNEL_FN uint32_t top_bits_from(uint32_t high, uint32_t low, uint32_t at) {
  return __funnelshift_l(low, high, at);
}
KERNEL_FN uint32_t join_halves(uint32_t low, uint32_t high) { return __byte_perm(low, high, 0x5410); }
KERNEL_FN uint32_t float_bits(float x) { return __float_as_uint(x); }
KERNEL_FN float bits_float(uint32_t x) { return __uint_as_float(x); }
KERNEL_FN float saturate(float x) { return __saturatef(x); }
KERNEL_FN int32_t truncate(float x) { return __float2int_rz(x); }
KERNEL_FN float multiply_add(float a, float b, float c) { return __fmaf_rn(a, b, c); }

KERNEL_FN uint32_t join_float16(float low, float high) {
  uint32_t both;
#if __CUDA_ARCH__ >= 800
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(low), "f"(high));
#else
  asm("{ .reg .f16 a, b; cvt.rn.f16.f32 a, %1; cvt.rn.f16.f32 b, %2; mov.b32 %0, {a, b}; }"
      : "=r"(both)
      : "f"(low), "f"(high));
#endif
  return both;
}

KERNEL_FN float log_2(float x) {
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

KERNEL_FN float exp_2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

template <class T>
KERNEL_FN T load(const void* address) {
  __builtin_assume(__isGlobal(address));
  return *static_cast<const T*>(address);
}

template <class T>
KERNEL_FN T load_shared(const void* base, int index) {
  return static_cast<const T*>(base)[index];
}

template <class T>
KERNEL_FN void store_shared(void* base, int index, const T& value) {
  static_cast<T*>(base)[index] = value;
}

KERNEL_FN void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" : : "l"(address)); }

template <class T>
KERNEL_FN void store(void* address, const T& value) {
  __builtin_assume(__isGlobal(address));
  *static_cast<T*>(address) = value;
}

#else

KERNEL_FN int count_ones(uint32_t x) { return std::popcount(x); }

/// The position of the highest set bit of a value that is not zero.
KERNEL_FN int top_bit(uint32_t x) { return 31 - __builtin_clz(x); }

/// Shifts by the count modulo 32, so that a count in the low bits of a word needs no masking.
KERNEL_FN uint32_t shift_down(uint32_t x, uint32_t count) { return x >> (count & 31); }
KERNEL_FN uint32_t shift_up(uint32_t x, uint32_t count) { return x << (count & 31); }

KERNEL_FN uint32_t swap_bytes(uint32_t x) { return __builtin_bswap32(x); }

KERNEL_FN uint32_t multiply_high(uint32_t a, uint32_t b) { return uint64_t{a} * b >> 32; }

/// The smaller of each pair of 16-bit halves.
KERNEL_FN uint32_t minimum_halves(uint32_t a, uint32_t b) {
  return std::min(a & 0xFFFF, b & 0xFFFF) | std::min(a >> 16, b >> 16) << 16;
}

KERNEL_FN uint32_t reverse_bits(uint32_t x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  return swap_bytes((x & 0x0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F));
}

/// The 32 bits of high:low that start at bit `at` modulo 32.
KERNEL_FN uint32_t bits_from(uint32_t low, uint32_t high, uint32_t at) {
  return (low >> (at & 31)) | (high << 1 << (~at & 31));
}

/// Likewise, counting from the top.
KERNEL_FN uint32_t top_bits_from(uint32_t high, uint32_t low, uint32_t at) {
  return (high << (at & 31)) | (low >> 1 >> (~at & 31));
}

/// The low 16 bits of two values in one word.
KERNEL_FN uint32_t join_halves(uint32_t low, uint32_t high) { return (low & 0xFFFF) | (high << 16); }

KERNEL_FN uint32_t float_bits(float x) { return std::bit_cast<uint32_t>(x); }
KERNEL_FN float bits_float(uint32_t x) { return std::bit_cast<float>(x); }

/// The nearest float16 to each of two values, in one word.
KERNEL_FN uint32_t join_float16(float low, float high) {
  const auto bits = [](float x) { return std::bit_cast<uint16_t>(static_cast<_Float16>(x)); };
  return join_halves(bits(low), bits(high));
}

/// Clamps to 0..1, and gives 0 for a NaN.
KERNEL_FN float saturate(float x) { return std::min(1.0F, std::max(0.0F, x)); }

/// Rounds toward zero, and takes any value.
KERNEL_FN int32_t truncate(float x) { return static_cast<int32_t>(std::min(0x1p30F, std::max(-0x1p30F, x))); }

/// One instruction on the GPU. Compilers are told to fuse nothing themselves, so that a sample has the same
/// value whichever copy of the code works it out.
KERNEL_FN float multiply_add(float a, float b, float c) { return a * b + c; }

/// Good to about 22 bits, for x >= 0. These two are series, as the C library's would not become vector code.
KERNEL_FN float log_2(float x) {
  constexpr uint32_t kRootOfHalf = 0x3F3504F3;
  const int32_t exponent = static_cast<int32_t>(float_bits(x) - kRootOfHalf) >> 23;
  const float mantissa = bits_float(float_bits(x) - (static_cast<uint32_t>(exponent) << 23));
  const float t = (mantissa - 1) / (mantissa + 1);
  const float s = t * t;
  return static_cast<float>(exponent) +
         2 * std::numbers::log2e_v<float> * t * (1 + s * (1 / 3.0F + s * (1 / 5.0F + s * (1 / 7.0F))));
}

KERNEL_FN float exp_2(float x) {
  x = std::max(x, -100.0F);
  const auto biased = static_cast<int32_t>(x + 127.5F);
  const float f = (x - static_cast<float>(biased - 127)) * std::numbers::ln2_v<float>;
  const float tail = 1 / 6.0F + f * (1 / 24.0F + f * (1 / 120.0F + f * (1 / 720.0F)));
  return (1 + f * (1 + f * (0.5F + f * tail))) * bits_float(biased << 23);
}

/// Reads device memory at an address that is aligned for T.
template <class T>
KERNEL_FN T load(const void* address) {
  T value;
  std::memcpy(&value, static_cast<const T*>(address), sizeof(T));
  return value;
}

template <class T>
KERNEL_FN void store(void* address, const T& value) {
  std::memcpy(static_cast<T*>(address), &value, sizeof(T));
}

/// Reads shared scratch as another type than it was written as.
template <class T>
KERNEL_FN T load_shared(const void* base, int index) {
  return load<T>(static_cast<const T*>(base) + index);
}

template <class T>
KERNEL_FN void store_shared(void* base, int index, const T& value) {
  store(static_cast<T*>(base) + index, value);
}

KERNEL_FN void prefetch(const void* address) { __builtin_prefetch(address); }

#endif

/// Floats from here to twice this step by one, so their low bits are an integer.
inline constexpr float kRounder = 0x1p23F;

/// The nearest bfloat16 to each of two values, in one word. Ties go to even.
KERNEL_FN uint32_t join_bfloat16(float low, float high) {
  const auto bits = [](float x) { return (float_bits(x) + 0x7FFF + (float_bits(x) >> 16 & 1)) >> 16; };
  return join_halves(bits(low), bits(high));
}

/// An address that was worked out from an origin, which may itself lie outside any memory.
KERNEL_FN void* as_pointer(uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// A word whose lowest bits are set, `count` modulo 32 of them.
KERNEL_FN uint32_t low_bits(uint32_t count) { return ~shift_up(~0U, count); }

/// The bits that a value below 2^31 takes.
KERNEL_FN int bit_length(uint32_t x) { return top_bit(2 * x + 1); }

KERNEL_FN int lowest_bit(uint32_t x) { return top_bit(x & -x); }

/// A word whose lowest `count` bytes are set, for any count.
KERNEL_FN uint32_t low_bytes(int count) { return count >= 4 ? ~0U : low_bits(8 * std::max(count, 0)); }

/// The top bit of each byte whose seven low bits are all set.
KERNEL_FN uint32_t bytes_ending_in_7f(uint32_t word) {
  return ((word & 0x7F7F7F7F) + 0x01010101) & 0x80808080;
}

/// The top bit of each byte that is 0xFF.
KERNEL_FN uint32_t bytes_of_ff(uint32_t word) { return bytes_ending_in_7f(word) & word; }

/// The top bit of each byte above 0x8F.
KERNEL_FN uint32_t bytes_above_8f(uint32_t word) {
  return word & ((word & 0x70707070) + 0x70707070) & 0x80808080;
}

/// Puts in the place of each byte the one before it. The first gets the last of the word before.
KERNEL_FN uint32_t preceding_bytes(uint32_t word_before, uint32_t word) {
  return bits_from(word_before, word, 24);
}

/// The sum of a word's bytes, which has to be below 256.
KERNEL_FN uint32_t sum_bytes(uint32_t word) { return word * 0x01010101 >> 24; }

/// Gives each bit of a nibble a byte, so that one instruction serves four samples.
KERNEL_FN uint32_t spread(uint32_t nibble) { return nibble * 0x00204081 & 0x01010101; }

/// Brings a value from device memory into the warp's shared scratch.
template <class T>
KERNEL_FN void copy_to_shared(T& shared, const T& source) {
  static_assert(sizeof(T) % 8 == 0 && alignof(T) >= 8);
  for_lanes([&](int lane) {
    for (size_t i = lane; i < sizeof(T) / 8; i += kLanes) {
      const auto word = load<uint64_t>(reinterpret_cast<const uint64_t*>(&source) + i);
      std::memcpy(reinterpret_cast<uint64_t*>(&shared) + i, &word, sizeof(word));
    }
  });
  sync();
}

}  // namespace cudaj2k
