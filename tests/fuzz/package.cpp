// A cinema package: its playlist, asset map, track files and keys, from opening to the ends of its timelines.
#include <fstream>

#include "cinema/streams.h"
#include "tests/fuzz/target.h"

namespace cudaj2k::fuzz {
namespace {

using namespace cinema;

/// An input is these files, with a separator after each. seeds.py has the same.
constexpr std::array kFiles = {"playlist.xml", "ASSETMAP.xml", "keys.txt", "picture.mxf", "sound.mxf"};
constexpr std::string_view kSeparator = "\n--next file--\n";

const fs::path& folder() {
  static const fs::path path = fs::temp_directory_path() / ("package-" + std::to_string(getpid()));
  return path;
}

void write_package(Bytes rest) {
  fs::remove_all(folder());  // Writing over a file would wait for the disk.
  fs::create_directory(folder());
  for (const char* name : kFiles) {
    const auto separator = std::ranges::search(rest, kSeparator);
    std::ofstream(folder() / name, std::ios::binary)
        .write(reinterpret_cast<const char*>(rest.data()), separator.begin() - rest.begin());
    rest = {separator.end(), rest.end()};
  }
}

void play(Stream& stream, int64_t first_frame, int64_t end_frame) {
  constexpr int kMostSteps = 6;
  verify(stream.first_caps() != nullptr, "a stream has no caps");
  stream.select(first_frame, end_frame);
  for (int i = 0; i < kMostSteps && !stream.at_end(); ++i)
    verify(stream.step().length > 0, "a stream stands still");
}

}  // namespace

void try_input(const Data& input, Dials& dials) {
  // libavformat reserves up to 2 GB on the word of a length, which only a whole process can forbid.
  av_max_alloc(16 << 20);
  av_log_set_level(AV_LOG_QUIET);
  write_package(input);
  const Choices choices{.location = folder() / dials.pick(std::array{"", kFiles[0], kFiles[3], kFiles[4]}),
                        .key_file = dials.below(2) == 1 ? folder() / kFiles[2] : "",
                        .eye = static_cast<Eye>(dials.below(3)),
                        .sound_track = dials.pick(std::array{0, 0, 0, 1}),
                        .all_channels = dials.below(2) == 1};
  const auto composition = std::make_shared<Composition>(choices);
  const int64_t frames = composition->frame_count;
  for (const int64_t first : {int64_t{0}, frames * dials.below(256) / 256, frames - 1}) {
    if (composition->picture.length() > 0) play(*picture_stream(composition, choices.eye), first, frames);
    if (composition->sound.length() > 0) play(*sound_stream(composition), first, frames);
  }
}

}  // namespace cudaj2k::fuzz
