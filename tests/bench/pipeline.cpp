// Times the elements in a pipeline, and prints the result as JSON.
#include "tests/bench/pipeline.h"

#include <CLI/CLI.hpp>

#include <deque>
#include <future>
#include <iostream>

namespace cudaj2k::bench {
namespace {

/// What the whole GPU has in use, contexts included; zero without one.
double gpu_megabytes() {
  double used = 0;
  g_autofree char* output = nullptr;
  if (g_spawn_command_line_sync("nvidia-smi -i 0 --query-gpu=memory.used --format=csv,noheader,nounits",
                                &output, nullptr, nullptr, nullptr))
    used = std::strtod(output, nullptr);
  return used * 1.048576;
}

void measure_live(const Options& options) {
  std::deque<Pipeline> pipelines;
  const double first_frame = pipelines.emplace_back(options).seconds_to_first_frame();
  while (pipelines.size() < options.pipelines) pipelines.emplace_back(options).seconds_to_first_frame();
  const double start = now() + 0.01;
  const double cpu_start = cpu_seconds();
  std::vector<std::future<std::vector<double>>> runs;
  runs.reserve(pipelines.size());
  for (Pipeline& pipeline : pipelines)
    runs.push_back(std::async(std::launch::async, &Pipeline::play_live, &pipeline, start));
  std::vector<double> delays;
  for (auto& run : runs) delays.append_range(run.get());
  const double cpu = (cpu_seconds() - cpu_start) / static_cast<double>(delays.size());
  std::ranges::sort(delays);
  std::cout << R"({"first_frame_ms": )" << first_frame * 1e3 << R"(, "median_ms": )"
            << delays[delays.size() / 2] * 1e3 << R"(, "worst_ms": )" << delays.back() * 1e3
            << R"(, "cpu_us": )" << cpu * 1e6 << R"(, "gpu_mb": )" << gpu_megabytes() << "}\n";
}

void measure(const Options& options) {
  Pipeline pipeline(options);
  pipeline.warm_up();
  const Rate rate = median_rate(options.runs, options.seconds, [&](double end) {
    return pipeline.run([&](size_t) { return now() < end; });
  });
  std::cout << R"({"fps": )" << rate.frames_per_second << R"(, "cpu_us": )"
            << rate.cpu_seconds_per_frame * 1e6 << R"(, "host_mb": )" << resident_megabytes()
            << R"(, "gpu_mb": )" << gpu_megabytes();
  if (options.soak_frames > 0) {
    pipeline.run([&](size_t frames) { return frames < options.soak_frames; });
    std::cout << R"(, "host_mb_after": )" << resident_megabytes() << R"(, "gpu_mb_after": )"
              << gpu_megabytes();
  }
  std::cout << "}\n";
  if (!options.picture.empty()) pipeline.save_picture(options.picture);
}

}  // namespace
}  // namespace cudaj2k::bench

int main(int argc, char** argv) try {
  cudaj2k::bench::Options options;
  CLI::App app("Times an element in a pipeline.");
  app.add_option("FILE", options.file)->required();
  app.add_option("--properties", options.properties, "Of the decoder, as in gst-launch");
  app.add_option("--picture", options.picture, "Where to save the last picture");
  app.add_option("--caps", options.caps, "Fields of the output caps");
  app.add_option("--encoder", options.encoder,
                 "Time cudahtj2kenc, with these properties, on the decoded picture");
  app.add_flag("--transcode", options.transcode, "Time the decoder and the encoder together");
  app.add_option("--transcoder", options.transcoder, "Time this element instead, with its properties");
  app.add_option("--tensor", options.tensor, "Time cudaj2kmlconvert instead, with these properties");
  app.add_option("--batch", options.batch, "Its batch-size");
  app.add_flag("--from-video", options.from_video, "Give it the decoded picture");
  app.add_flag("--parser", options.parser, "Put htj2kparse before the decoder");
  app.add_flag("--system-memory", options.system_memory);
  app.add_flag("--pageable", options.pageable, "Ignore the allocator that the element offers");
  app.add_flag("--one-at-a-time", options.one_at_a_time,
               "Wait for each picture before sending the next frame");
  app.add_option("--runs", options.runs);
  app.add_option("--seconds", options.seconds, "Of each run");
  app.add_option("--soak", options.soak_frames, "Then decode this many frames, and measure memory again");
  app.add_option("--live", options.live_rate, "Send this many frames a second, and measure their delay");
  app.add_option("--pipelines", options.pipelines,
                 "So many live ones at once, with their frames due together");
  CLI11_PARSE(app, argc, argv);
  if (options.batch > 1 && !options.tensor)
    throw std::runtime_error("--batch needs --tensor with a property");
  gst_init(nullptr, nullptr);
  (options.live_rate > 0 ? cudaj2k::bench::measure_live : cudaj2k::bench::measure)(options);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
