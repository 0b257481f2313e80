// Prints as JSON how fast the GPU copies its own memory, counting the bytes read and written.
#include <iostream>

#include "cuda/device/device.h"
#include "tests/bench/measure.h"

int main() try {
  using namespace cudaj2k;
  constexpr size_t kBytes = size_t{1} << 30;
  constexpr int kCopies = 20;
  const std::shared_ptr<Device> device = open_cuda_device(0);
  const std::unique_ptr<Queue> queue = device->create_queue();
  const Memory memory = device->allocate(Space::device, 2 * kBytes);
  queue->clear(memory.get(), 2 * kBytes);
  queue->finish(true);
  const double start = bench::now();
  for (int i = 0; i < kCopies; ++i) queue->copy(memory.get() + kBytes, memory.get(), kBytes);
  queue->finish(true);
  std::cout << R"({"bytes_a_second": )" << 2.0 * kBytes * kCopies / (bench::now() - start) << "}\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
