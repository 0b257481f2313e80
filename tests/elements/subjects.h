// Each element that has a backend, with a clip that it takes, for tests that treat them all alike.
#pragma once

#include "tests/elements/harness.h"
#include "tests/support/encode.h"
#include "tests/support/jpeg.h"

namespace cudaj2k::test {

struct Subject {
  enum class Input : uint8_t { jpeg2000, part1, jpeg, video };

  const char* factory;
  Input input;
  std::string output;
  bool cuda_memory = false;

  std::string downstream() const { return output + (cuda_memory ? "(memory:CUDAMemory)" : ""); }

  std::string upstream(Pair size) const {
    if (input == Input::video)
      return "video/x-raw,format=RGBx,framerate=25/1,width=" + std::to_string(size.x) +
             ",height=" + std::to_string(size.y);
    return input == Input::jpeg ? "image/jpeg,framerate=25/1" : kInputCaps;
  }

  /// Frames of one format, coded in as many ways as the element takes.
  std::vector<Data> clip(Pair size) const {
    const Recipe lossless{.size = size, .colour_transform = true, .seed = 1};
    const Recipe lossy{.size = size, .reversible = false, .blocks = {32, 32}, .tiles = {128, 128}, .seed = 2};
    Recipe styled = lossy;
    styled.options = {"-M", "63", "-r", "20,5", "-SOP", "-EPH", "-TLM"};
    if (input == Input::video) return {make_rgbx(size, 1), make_rgbx(size, 2)};
    if (input == Input::jpeg)
      return {make_jpeg({.size = size}), make_jpeg({.size = size, .restart_interval = 3, .seed = 1}),
              make_jpeg({.size = size, .progressive = true, .seed = 2})};
    std::vector<Data> frames = {encode_with_openjpeg(lossless).bytes, encode_with_openjpeg(styled).bytes};
    if (input == Input::part1) return frames;
    frames.push_back(encode_with_openjph(lossless).bytes);
    frames.push_back(encode_with_openjph(lossy).bytes);
    frames.push_back(encode_ours(lossless, {.quality = 80, .layers = 3}).bytes);
    return frames;
  }

  /// What two equal results have in common: pictures may differ between their rows.
  std::vector<int> content(const Output& result) const {
    if (output != "video/x-raw") {
      const Data bytes = result.bytes();
      return {bytes.begin(), bytes.end()};
    }
    std::vector<int> samples;
    for (const Plane& plane : result.image()) samples.append_range(plane.samples);
    return samples;
  }

  friend void PrintTo(const Subject& subject, std::ostream* out) {
    *out << subject.factory << " into " << subject.downstream();
  }

 private:
  static Data make_rgbx(Pair size, uint32_t seed) {
    const Plane plane = make_plane(4 * size.x, size.y, 8, seed);
    return {plane.samples.begin(), plane.samples.end()};
  }
};

inline std::vector<Subject> coded_subjects() {
  using Input = Subject::Input;
  std::vector<Subject> subjects = {{"cudahtj2kdec", Input::jpeg2000, "video/x-raw"},
                                   {"cudaj2kmlconvert", Input::jpeg2000, "other/tensors"},
                                   {"cudaj2k2htj2k", Input::part1, "image/x-jpc"},
                                   {"cudajpeg2htj2k", Input::jpeg, "image/x-jpc"}};
  for (size_t i = 0; i < 2 && output_caps().size() > 1; ++i)
    subjects.emplace_back(subjects[i]).cuda_memory = true;
  return subjects;
}

inline std::vector<Subject> all_subjects() {
  std::vector<Subject> subjects = coded_subjects();
  subjects.push_back({"cudahtj2kenc", Subject::Input::video, "image/x-jpc"});
  return subjects;
}

/// What each frame gives with nothing else in flight.
inline std::vector<std::vector<int>> results_alone(const Subject& subject, const std::vector<Data>& clip,
                                                   Pair size) {
  Harness harness(subject.downstream(), subject.upstream(size), subject.factory);
  std::vector<std::vector<int>> results;
  for (const Data& frame : clip) {
    harness.push(frame);
    results.push_back(subject.content(harness.pull()));
  }
  EXPECT_EQ(harness.complaints(), "");
  return results;
}

}  // namespace cudaj2k::test
