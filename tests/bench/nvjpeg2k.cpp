// Times nvJPEG2000 at its best, and prints the result as JSON. Every frame in flight has its own state,
// stream and picture; input is pinned, and parsing is included.
#include <CLI/CLI.hpp>
#include <nvjpeg2k.h>

#include <atomic>
#include <cstring>
#include <iostream>
#include <thread>
#include <utility>

#include "tests/bench/measure.h"
#include "tests/bench/peer_encoder.h"

namespace cudaj2k::bench {
namespace {

struct Job {
  std::vector<uint32_t> region;  ///< x, y, width and height, or nothing.
  uint32_t reduce = 0;           ///< Both for pictures of one tile, with no subsampling.
  int quality = -1;              ///< If not negative, the picture is encoded; losslessly if 0.
};

class Slot {
 public:
  Slot(nvjpeg2kHandle_t library, const std::vector<uint8_t>& frame, const Job& job)
      : library_(library), job_(job) {
    check(nvjpeg2kDecodeStateCreate(library, &state_));
    check(nvjpeg2kStreamCreate(&parsed_));
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    check(nvjpeg2kStreamParse(library, frame.data(), frame.size(), 0, 0, parsed_));
    nvjpeg2kImageInfo_t image{};
    check(nvjpeg2kStreamGetImageInfo(parsed_, &image));
    components_.resize(image.num_components);
    check(nvjpeg2kStreamGetResolutionsInTile(parsed_, 0, &resolutions_));
    check(nvjpeg2kDecodeParamsCreate(&parameters_));
    if (const auto& r = job.region; !r.empty())
      check(nvjpeg2kDecodeParamsSetDecodeArea(parameters_, r[0], r[0] + r[2], r[1], r[1] + r[3]));
    for (uint32_t c = 0; c < image.num_components; ++c) {
      check(nvjpeg2kStreamGetImageComponentInfo(parsed_, &components_[c], c));
      fit_to_part(components_[c]);
      check(cudaMallocPitch(&planes_.emplace_back(), &pitches_.emplace_back(), row_bytes(c),
                            components_[c].component_height));
    }
    decode(frame.data(), frame.size());
    if (job.quality >= 0)
      encoder_ = std::make_unique<PeerEncoder>(components_, job.quality, picture(), stream_);
  }

  size_t pixels() const { return size_t{components_[0].component_width} * components_[0].component_height; }
  void wait() const { check(cudaStreamSynchronize(stream_)); }

  /// Starts a frame. An encoder first fetches its last one, into pinned memory.
  void start(const uint8_t* data, size_t size) {
    if (job_.quality < 0) {
      decode(data, size);
      return;
    }
    finish();
    encoder_->start(picture());
  }

  void finish() {
    if (encoder_) encoder_->fetch();
  }

  void decode(const uint8_t* data, size_t size) {
    wait();
    nvjpeg2kImage_t picture = this->picture();
    check(nvjpeg2kStreamParse(library_, data, size, 0, 0, parsed_));
    if (job_.reduce > 0) {
      check(nvjpeg2kDecodeTile(library_, state_, parsed_, parameters_, 0, resolutions_ - job_.reduce,
                               &picture, stream_));
    } else {
      check(nvjpeg2kDecodeImage(library_, state_, parsed_, parameters_, &picture, stream_));
    }
  }

  void save_picture(const std::string& path) const {
    std::ofstream file(path, std::ios::binary);
    if (encoder_) file << encoder_->frame();
    for (size_t c = 0; c < planes_.size() && job_.quality < 0; ++c) {
      const size_t rows = components_[c].component_height;
      std::string plane(row_bytes(c) * rows, 0);
      check(cudaMemcpy2D(plane.data(), row_bytes(c), planes_[c], pitches_[c], row_bytes(c), rows,
                         cudaMemcpyDeviceToHost));
      file << plane;
    }
  }

 private:
  void fit_to_part(nvjpeg2kImageComponentInfo_t& component) const {
    const auto reduced = [&](uint32_t side) { return ((side - 1) >> job_.reduce) + 1; };
    component.component_width = reduced(job_.region.empty() ? component.component_width : job_.region[2]);
    component.component_height = reduced(job_.region.empty() ? component.component_height : job_.region[3]);
  }

  nvjpeg2kImage_t picture() {
    return {planes_.data(), pitches_.data(), deep() ? NVJPEG2K_UINT16 : NVJPEG2K_UINT8,
            static_cast<uint32_t>(planes_.size())};
  }

  bool deep() const { return components_[0].precision > 8; }
  size_t row_bytes(size_t c) const { return size_t{components_[c].component_width} * (deep() ? 2 : 1); }

  nvjpeg2kHandle_t library_;
  Job job_;
  uint32_t resolutions_ = 0;
  nvjpeg2kDecodeParams_t parameters_ = nullptr;
  nvjpeg2kDecodeState_t state_ = nullptr;
  nvjpeg2kStream_t parsed_ = nullptr;
  cudaStream_t stream_ = nullptr;
  std::vector<nvjpeg2kImageComponentInfo_t> components_;
  std::unique_ptr<PeerEncoder> encoder_;
  std::vector<void*> planes_;
  std::vector<size_t> pitches_;
};

struct Setting {
  size_t threads;
  size_t frames_per_thread;
};

class Peer {
 public:
  Peer(const std::string& file, Job job)
      : job_(std::move(job)), frame_(read_file(file)), inputs_(distinct_inputs(frame_.size())) {
    check(nvjpeg2kCreateSimple(&library_));
    for (uint8_t*& input : inputs_) {
      check(cudaMallocHost(reinterpret_cast<void**>(&input), frame_.size()));
      std::memcpy(input, frame_.data(), frame_.size());
    }
  }

  Rate measure(Setting setting, int runs, double seconds) {
    while (slots_.size() < setting.threads * setting.frames_per_thread) {
      slots_.emplace_back(library_, frame_, job_)
          .start(inputs_[0], frame_.size());  // Its first frame allocates.
    }
    run(setting, now() + seconds / 4);
    return median_rate(runs, seconds, [&](double end) { return run(setting, end); });
  }

  const Slot& first_slot() const { return slots_[0]; }

 private:
  size_t run(Setting setting, double end) {
    std::atomic<size_t> frames = 0;
    std::vector<std::jthread> threads;
    threads.reserve(setting.threads);
    for (size_t t = 0; t < setting.threads; ++t) {
      threads.emplace_back([&, own = &slots_[t * setting.frames_per_thread]] {
        for (size_t i = 0; now() < end; ++i)
          own[i % setting.frames_per_thread].start(inputs_[frames++ % inputs_.size()], frame_.size());
        for (size_t i = 0; i < setting.frames_per_thread; ++i) {
          own[i].finish();
          own[i].wait();
        }
      });
    }
    threads.clear();
    return frames;
  }

  Job job_;
  std::vector<uint8_t> frame_;
  std::vector<uint8_t*> inputs_;
  nvjpeg2kHandle_t library_ = nullptr;
  std::vector<Slot> slots_;
};

/// The settings whose pictures fit the card. `quick` leaves out those with few threads or many frames.
std::vector<Setting> settings_for(const Job& job, size_t pixels, bool quick) {
  const size_t most_slots = (job.quality >= 0 ? 48 : 128) * size_t{4096} * 2160 / pixels;
  std::vector<Setting> settings;
  for (const size_t threads : {1, 2, 4, 8, 16, 32}) {
    for (const size_t frames : {1, 2, 3, 4}) {
      if (threads * frames <= most_slots && (!quick || (threads >= 4 && frames <= 2)))
        settings.push_back({threads, frames});
    }
  }
  return settings;
}

void measure(const std::string& file, const std::string& picture, const Job& job, bool quick) {
  Peer peer(file, job);
  const int runs = quick ? 3 : 5;
  const Rate alone = peer.measure({1, 1}, runs, quick ? 0.05 : 0.2);
  std::vector<std::pair<double, Setting>> sweep;
  for (const Setting setting : settings_for(job, peer.first_slot().pixels(), quick))
    sweep.emplace_back(peer.measure(setting, 1, quick ? 0.1 : 0.15).frames_per_second, setting);
  // Short runs are noisy, so the best few settings get a full measurement.
  std::ranges::sort(sweep, std::greater{}, [](const auto& entry) { return entry.first; });
  Rate best;
  Setting best_setting{};
  for (size_t i = 0; i < (quick ? 1 : 2); ++i) {
    const Rate rate = peer.measure(sweep[i].second, runs, 0.4);
    if (rate.frames_per_second > best.frames_per_second)
      std::tie(best, best_setting) = std::pair(rate, sweep[i].second);
  }
  if (!picture.empty()) peer.first_slot().save_picture(picture);
  std::cout << R"({"version": ")" << NVJPEG2K_VER_MAJOR << '.' << NVJPEG2K_VER_MINOR << '.'
            << NVJPEG2K_VER_PATCH << R"(", "fps": )" << best.frames_per_second << R"(, "cpu_us": )"
            << best.cpu_seconds_per_frame * 1e6 << R"(, "threads": )" << best_setting.threads
            << R"(, "frames_per_thread": )" << best_setting.frames_per_thread << R"(, "one_at_a_time_fps": )"
            << alone.frames_per_second << "}\n";
}

}  // namespace
}  // namespace cudaj2k::bench

int main(int argc, char** argv) try {
  std::string file;
  std::string picture;
  CLI::App app("Times nvJPEG2000.");
  app.add_option("FILE", file)->required();
  app.add_option("--picture", picture, "Where to save a decoded picture");
  cudaj2k::bench::Job job;
  app.add_option("--region", job.region, "X Y WIDTH HEIGHT")->expected(4);
  app.add_option("--reduce", job.reduce);
  app.add_option("--encode", job.quality,
                 "Time encoding the decoded picture at this quality, or losslessly with 0");
  bool quick = false;
  app.add_flag("--quick", quick, "Try fewer settings, in shorter runs");
  CLI11_PARSE(app, argc, argv);
  cudaj2k::bench::measure(file, picture, job, quick);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
