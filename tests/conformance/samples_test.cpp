// Every codestream among the files of other encoders and wrappers.
#include <set>

#include "tests/support/decode.h"
#include "tests/support/edits.h"
#include "tests/support/oracles.h"

namespace cudaj2k::test {
namespace {

/// Containers hold their codestreams whole, so each runs from one SOC and SIZ to the next at most.
std::set<Data> codestreams_in(const fs::path& file) {
  const Data bytes = read_file(file);
  if (file.extension() != ".mxf" && file.extension() != ".mov") return {bytes};
  std::vector<size_t> starts;
  for (size_t at = 0; (at = find_marker(bytes, kSoc, at)) < bytes.size(); ++at) {
    if (starts_with_codestream(std::span(bytes).subspan(at))) starts.push_back(at);
  }
  starts.push_back(bytes.size());
  std::set<Data> frames;
  for (size_t i = 1; i < starts.size(); ++i) {
    const size_t end = find_marker(bytes, kEoc, find_marker(bytes, kSod, starts[i - 1])) + 2;
    frames.insert(slice(bytes, starts[i - 1], std::min(end, starts[i])));
  }
  return frames;
}

void expect_agreement(const Data& frame, const Header& header) {
  const ComponentInfo& first = header.canvas.components[0];
  const ComponentCoding& coding = header.defaults.components[0].coding;
  const int tolerance = coding.reversible ? 0 : lossy_tolerance(first.depth);
  const Image decoded = decode_whole(frame);
  EXPECT_TRUE(agree(decoded, decode_with_openjpeg(frame, decoded), tolerance)) << "OpenJPEG";
  if ((coding.block_style & block_style::kHt) == 0) return;
  EXPECT_TRUE(agree(decoded, decode_with_openjph(frame, decoded), tolerance)) << "OpenJPH";
}

using Samples = WithData;

TEST_F(Samples, AgreeWithOtherDecoders) {
  const std::set<fs::path> kinds = {".j2c", ".jp2", ".jph", ".mxf", ".mov"};
  int count = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(data_folder() / "samples")) {
    const fs::path& file = entry.path();
    if (!kinds.contains(file.extension())) continue;
    SCOPED_TRACE(file);
    for (const Data& frame : codestreams_in(file)) {
      Header header;
      header.read(frame);

      expect_agreement(frame, header);
      ++count;
    }
  }
  EXPECT_GT(count, 0);
  std::cout << count << " distinct codestreams\n";
}

}  // namespace
}  // namespace cudaj2k::test
