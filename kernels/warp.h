// One source for two machines: a warp of 32 lanes, real on the GPU and a loop on the CPU.
//
// Control flow outside for_lanes() is the same for every lane. Lanes talk only through the
// collectives below, or through shared scratch with a sync() between the write and the read.
//
// Each function is described at its CPU version, here and in intrinsics.h. Kernels write `+kConstant` to pass
// a copy where a reference is taken, as by std::min: device code cannot refer to the constant itself.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#ifdef __CUDACC__
#define KERNEL_FN __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define KERNEL_FN inline
#define UNROLL  // Copies of a loop with all its checks take six times as long to compile.
#define NO_UNROLL
#else
#define KERNEL_FN inline
#define UNROLL _Pragma("GCC unroll 8")
#define NO_UNROLL
#endif

// KERNEL_UNIT marks what the CPU compiles as one piece: a kernel, or a large part that several share.
// Loops over lanes become vector code, so it gets a second copy for processors with AVX2, if the build is for
// older ones too.
#ifdef __CUDACC__
#define KERNEL_UNIT KERNEL_FN
#elif !defined(__OPTIMIZE__) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || \
    defined(__clang__)
#define KERNEL_UNIT
#elif defined(__x86_64__) && !defined(__AVX2__)
#define KERNEL_UNIT __attribute__((flatten, target_clones("arch=x86-64-v3", "default")))
#else
#define KERNEL_UNIT __attribute__((flatten, noinline))
#endif

namespace cudaj2k {

inline constexpr int kLanes = 32;

#ifdef __CUDACC__

inline constexpr unsigned kAllLanes = ~0U;

template <class T>
struct Lanes {
  T value;
  KERNEL_FN T& operator[](int /*lane*/) { return value; }
  KERNEL_FN const T& operator[](int /*lane*/) const { return value; }
};

template <class Body>
KERNEL_FN void for_lanes(const Body& body) {
  body(static_cast<int>(threadIdx.x));
}

template <class T>
KERNEL_FN Lanes<T> from_left(const Lanes<T>& x) {
  return {__shfl_up_sync(kAllLanes, x.value, 1)};
}

template <class T>
KERNEL_FN Lanes<T> from_right(const Lanes<T>& x) {
  return {__shfl_down_sync(kAllLanes, x.value, 1)};
}

template <class T>
KERNEL_FN Lanes<T> from_opposite(const Lanes<T>& x) {
  return {__shfl_xor_sync(kAllLanes, x.value, kLanes - 1)};
}

template <class T>
KERNEL_FN T from_lane(const Lanes<T>& x, int lane) {
  return __shfl_sync(kAllLanes, x.value, lane);
}

KERNEL_FN bool any(const Lanes<uint32_t>& x) { return __any_sync(kAllLanes, x.value != 0); }

KERNEL_FN uint32_t exclusive_scan(Lanes<uint32_t>& x) {
  uint32_t sum = x.value;
  UNROLL
  for (int distance = 1; distance < kLanes; distance *= 2) {
    // The shuffle's own predicate says whether the source lane exists, which saves a comparison.
    asm volatile("{ .reg .pred p; .reg .u32 t; shfl.sync.up.b32 t|p, %0, %1, 0, -1; @p add.u32 %0, %0, t; }"
                 : "+r"(sum)
                 : "r"(distance));
  }
  x.value = sum - x.value;
  return __shfl_sync(kAllLanes, sum, kLanes - 1);
}

KERNEL_FN uint32_t count_lanes(const Lanes<uint32_t>& x) {
  return __popc(__ballot_sync(kAllLanes, x.value != 0));
}

KERNEL_FN uint32_t minimum(const Lanes<uint32_t>& x) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(kAllLanes, x.value);
#else
  uint32_t least = x.value;
  for (int distance = 1; distance < kLanes; distance *= 2)
    least = min(least, __shfl_xor_sync(kAllLanes, least, distance));
  return least;
#endif
}

KERNEL_FN void sync() { __syncwarp(); }

KERNEL_FN void shared_or(uint32_t& word, uint32_t bits) { atomicOr(&word, bits); }

KERNEL_FN void shared_add(uint32_t& word, uint32_t amount) { atomicAdd(&word, amount); }
KERNEL_FN void global_add(uint32_t& word, uint32_t amount) { atomicAdd(&word, amount); }

template <class T>
KERNEL_FN void raise_flag(T& flag) {
  flag = 1;
}

#else

/// A value for each lane.
template <class T>
using Lanes = std::array<T, kLanes>;

/// Runs `body(lane)` for every lane, in no promised order.
template <class Body>
KERNEL_FN void for_lanes(const Body& body) {
#ifdef CUDAJ2K_REVERSE_LANES  // Test builds: exposes code that leans on the order of lanes.
  for (int lane = kLanes - 1; lane >= 0; --lane) body(lane);
#else
  for (int lane = 0; lane < kLanes; ++lane) body(lane);
#endif
}

/// Each lane gets its left neighbour's value; the first keeps its own.
template <class T>
KERNEL_FN Lanes<T> from_left(const Lanes<T>& x) {
  Lanes<T> result;
  result[0] = x[0];
  for (int lane = 1; lane < kLanes; ++lane) result[lane] = x[lane - 1];
  return result;
}

/// Each lane gets its right neighbour's value; the last keeps its own.
template <class T>
KERNEL_FN Lanes<T> from_right(const Lanes<T>& x) {
  Lanes<T> result;
  for (int lane = 0; lane < kLanes - 1; ++lane) result[lane] = x[lane + 1];
  result[kLanes - 1] = x[kLanes - 1];
  return result;
}

/// The values in the reverse order.
template <class T>
KERNEL_FN Lanes<T> from_opposite(const Lanes<T>& x) {
  Lanes<T> result;
  for (int lane = 0; lane < kLanes; ++lane) result[lane] = x[kLanes - 1 - lane];
  return result;
}

template <class T>
KERNEL_FN T from_lane(const Lanes<T>& x, int lane) {
  return x[lane];
}

KERNEL_FN bool any(const Lanes<uint32_t>& x) {
  uint32_t all = 0;
  for (const uint32_t value : x) all |= value;
  return all != 0;
}

/// Replaces each value by the sum of those to its left, and returns the sum of all.
KERNEL_FN uint32_t exclusive_scan(Lanes<uint32_t>& x) {
  uint32_t sum = 0;
  for (uint32_t& value : x) {
    const uint32_t own = value;
    value = sum;
    sum += own;
  }
  return sum;
}

/// The lanes whose value is not zero.
KERNEL_FN uint32_t count_lanes(const Lanes<uint32_t>& x) {
  uint32_t lanes = 0;
  for (const uint32_t value : x) lanes += value != 0 ? 1 : 0;
  return lanes;
}

KERNEL_FN uint32_t minimum(const Lanes<uint32_t>& x) {
  uint32_t least = ~0U;
  for (const uint32_t value : x) least = value < least ? value : least;
  return least;
}

KERNEL_FN void sync() {}

/// Sets bits in a word of shared scratch that other lanes may be setting bits in too.
KERNEL_FN void shared_or(uint32_t& word, uint32_t bits) { word |= bits; }

KERNEL_FN void shared_add(uint32_t& word, uint32_t amount) { word += amount; }

/// Adds to a word that other warps may be adding to.
KERNEL_FN void global_add(uint32_t& word, uint32_t amount) {
  std::atomic_ref(word).fetch_add(amount, std::memory_order_relaxed);
}

/// Sets a flag that other warps may be setting too.
template <class T>
KERNEL_FN void raise_flag(T& flag) {
  std::atomic_ref(flag).store(1, std::memory_order_relaxed);
}

#endif

KERNEL_FN uint32_t sum_lanes(Lanes<uint32_t> x) { return exclusive_scan(x); }

/// Runs `body()` in one lane.
template <class Body>
KERNEL_FN void once(const Body& body) {
  for_lanes([&](int lane) {
    if (lane == 0) body();
  });
}

/// Runs `body(index)` for a warp's share of `count` items, one in each lane.
template <class Body>
KERNEL_FN void for_items(uint32_t warp, uint32_t count, const Body& body) {
  for_lanes([&](int lane) {
    if (const uint32_t index = warp * kLanes + lane; index < count) body(index);
  });
}

/// What a kernel is, with the defaults. A kernel is a struct of arguments that derives from this and has
///     KERNEL_FN void run(uint32_t warp, Shared&, const Tables&) const;
struct WarpKernel {
  struct Shared {};  ///< Fast scratch, one for each warp.
  struct Tables {};  ///< If not empty, the kernel's `tables` member is brought into fast memory.
  static constexpr int kWarpsPerBlock = 4;
  static constexpr int kMinBlocksPerProcessor = 1;  ///< Caps the registers on the GPU.
};

}  // namespace cudaj2k
