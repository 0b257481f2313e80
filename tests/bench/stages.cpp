// Times each stage of decoding a batch that has the device to itself, and prints microseconds per frame as
// JSON.
#include <CLI/CLI.hpp>

#include <cstring>
#include <iostream>

#include "cuda/batch.h"
#include "cuda/components.h"
#include "tests/bench/measure.h"

namespace cudaj2k::bench {
namespace {

void measure(const std::string& file, size_t batch_size, int repeats, const std::shared_ptr<Device>& device) {
  const std::vector<uint8_t> frame = read_file(file);
  Components components(frame);
  std::vector<Memory> memory;
  std::vector<DecodeTask> tasks(batch_size, {components.request(), {}});
  std::vector<DecodeTask*> batch;
  for (DecodeTask& task : tasks) {
    uint8_t* input = memory.emplace_back(device->allocate(Space::pinned, frame.size())).get();
    std::memcpy(input, frame.data(), frame.size());
    task.request.input = {input, frame.size()};
    task.request.input_pinned = true;
    task.request.picture =
        memory.emplace_back(device->allocate(Space::device, task.request.layout->bytes)).get();
    task.request.picture_stream = nullptr;
    batch.push_back(&task);
  }

  BatchDecoder decoder(device, device->capacity().parallel_warps);
  decoder.decode(batch, batch_size == 1);
  device->meter()->time_phases(true);
  for (int i = 0; i < repeats; ++i) decoder.decode(batch, batch_size == 1);
  if (const std::optional<Error>& error = tasks[0].outcome.error) throw Error(*error);

  const Statistics counted = device->meter()->statistics();
  for (const Phase phase : {Phase::parse, Phase::upload, Phase::blocks, Phase::wavelet}) {
    const auto index = static_cast<size_t>(phase);
    std::cout << (index == 0 ? "{\"" : ", \"") << kPhaseNames.at(index)
              << "\": " << 1e6 * counted.seconds.at(index) / static_cast<double>(repeats * batch_size);
  }
  std::cout << "}\n";
}

}  // namespace
}  // namespace cudaj2k::bench

int main(int argc, char** argv) try {
  std::string file;
  size_t batch_size = 1;
  int repeats = 20;
  bool cpu = false;
  CLI::App app("Times the stages of decoding.");
  app.add_option("FILE", file)->required();
  app.add_option("--batch", batch_size, "Frames in a batch");
  app.add_option("--repeats", repeats);
  app.add_flag("--cpu", cpu, "Use the CPU backend");
  CLI11_PARSE(app, argc, argv);
  cudaj2k::bench::measure(file, batch_size, repeats,
                          cpu ? cudaj2k::open_cpu_device() : cudaj2k::open_cuda_device(0));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
