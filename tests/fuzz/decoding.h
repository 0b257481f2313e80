// The decoder, as fuzzers call it.
#pragma once

#include <sched.h>

#include "cuda/components.h"
#include "cuda/decoder.h"
#include "tests/fuzz/target.h"

namespace cudaj2k::fuzz {

/// Threads that shared a kernel would fight over its coverage counters.
inline std::shared_ptr<Device> open_one_core() {
  cpu_set_t all;
  cpu_set_t one{};
  sched_getaffinity(0, sizeof(all), &all);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof(one), &one);
  std::shared_ptr<Device> cpu = open_cpu_device();
  sched_setaffinity(0, sizeof(all), &all);
  return cpu;
}

inline const std::shared_ptr<Device>& device() {
  static const std::shared_ptr<Device> cpu = open_one_core();
  return cpu;
}

/// Returns whether the picture is complete.
inline bool decode_into(const DecodeRequest& request) {
  // One for all inputs, so that whatever a frame leaves behind meets the next.
  static Decoder decoder(device());
  decoder.submit(request);
  const DecodeOutcome outcome = decoder.receive();
  throw_if_refused(outcome.error);
  return outcome.damage.empty();
}

inline bool have_same_codes(const Components& a, const Components& b) {
  for (size_t c = 0; c < std::min(a.count(), b.count()); ++c) {
    if (!std::ranges::equal(a.codes(c), b.codes(c))) return false;
  }
  return a.count() == b.count();
}

}  // namespace cudaj2k::fuzz
