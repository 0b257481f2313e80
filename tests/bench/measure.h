// What the benchmark programs share: their input, their clock and their report.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>
#include <iterator>
#include <vector>

namespace cudaj2k::bench {

inline std::vector<uint8_t> read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Enough copies of a frame that no cache holds them all.
inline size_t distinct_inputs(size_t frame_bytes) {
  return std::clamp<size_t>((size_t{128} << 20) / frame_bytes, 8, 512);
}

inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline double cpu_seconds() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

inline double resident_megabytes() {
  double total = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

struct Rate {
  double frames_per_second = 0;
  double cpu_seconds_per_frame = 0;
};

/// The median of some runs. `run` keeps decoding until the time it is given, and returns the frames done.
inline Rate median_rate(int runs, double seconds, const std::function<size_t(double)>& run) {
  std::vector<Rate> rates;
  for (int i = 0; i < runs; ++i) {
    const double start = now();
    const double cpu_start = cpu_seconds();
    const auto frames = static_cast<double>(run(start + seconds));
    rates.push_back({frames / (now() - start), (cpu_seconds() - cpu_start) / frames});
  }
  std::ranges::sort(rates, {}, &Rate::frames_per_second);
  return rates[rates.size() / 2];
}

}  // namespace cudaj2k::bench
