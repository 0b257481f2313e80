// Prints as JSON how many bytes a second the GPU copies: within its own memory, counting those read and
// written, and over the bus.
#include <iostream>

#include "cuda/device/device.h"
#include "tests/bench/measure.h"

int main() try {
  using namespace cudaj2k;
  constexpr size_t kBytes = size_t{1} << 30;
  constexpr size_t kBusBytes = kBytes / 8;
  const std::shared_ptr<Device> device = open_cuda_device(0);
  const std::unique_ptr<Queue> queue = device->create_queue();
  const Memory memory = device->allocate(Space::device, 2 * kBytes);
  const Memory host = device->allocate(Space::pinned, kBusBytes);
  queue->clear(memory.get(), 2 * kBytes);
  const auto rate = [&](double bytes, const auto& copy) {
    constexpr int kCopies = 20;
    copy();
    queue->finish(true);
    const double start = bench::now();
    for (int i = 0; i < kCopies; ++i) copy();
    queue->finish(true);
    return bytes * kCopies / (bench::now() - start);
  };
  std::cout << R"({"within": )"
            << rate(2 * kBytes, [&] { queue->copy(memory.get() + kBytes, memory.get(), kBytes); })
            << R"(, "up": )" << rate(kBusBytes, [&] { queue->upload(memory.get(), host.get(), kBusBytes); })
            << R"(, "down": )"
            << rate(kBusBytes, [&] { queue->download(host.get(), memory.get(), kBusBytes, kBusBytes, 1); })
            << "}\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
