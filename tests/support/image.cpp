#include "tests/support/image.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <sstream>

namespace cudaj2k::test {

Plane make_plane(int width, int height, int depth, uint32_t seed) {
  std::minstd_rand random(seed + 1);
  const int peak = (1 << depth) - 1;
  const int patch = 16 << seed % 5;
  Plane plane{width, height, depth, {}};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int noise = static_cast<int>(random() >> 4) & peak;
      const int ramp = static_cast<int>(int64_t{peak} * (x + y) / (width + height));
      const std::array kinds = {
          noise, ramp, 0, std::min(ramp + (noise & 3), peak), peak, random() % 64 == 0 ? noise : peak / 2};
      plane.samples.push_back(kinds[(x / patch + y / patch * 5 + seed / 5) % kinds.size()]);
    }
  }
  return plane;
}

Plane crop(const Plane& plane, int x, int y, int width, int height) {
  Plane part{std::max(std::min(width, plane.width - x), 0),
             std::max(std::min(height, plane.height - y), 0),
             plane.depth,
             {}};
  for (int i = 0; i < part.width * part.height; ++i)
    part.samples.push_back(plane.at(x + i % part.width, y + i / part.width));
  return part;
}

Image crop(const Image& image, int x, int y, int width, int height) {
  Image part;
  for (const Plane& plane : image) {
    const int dx = plane.width < image[0].width ? 2 : 1;
    const int dy = plane.height < image[0].height ? 2 : 1;
    part.push_back(crop(plane, x / dx, y / dy, (width + dx - 1) / dx, (height + dy - 1) / dy));
  }
  return part;
}

double psnr(const Image& actual, const Image& expected) {
  double error = 0;
  double power = 0;
  for (size_t c = 0; c < expected.size(); ++c) {
    for (size_t i = 0; i < expected[c].samples.size(); ++i)
      error += std::pow(actual.at(c).samples.at(i) - expected[c].samples[i], 2);
    power += std::pow(std::exp2(expected[c].depth) - 1, 2) * static_cast<double>(expected[c].samples.size());
  }
  return 10 * std::log10(power / error);
}

Plane read_pgx(const fs::path& path) {
  const Data file = read_file(path);
  const auto end_of_line = std::ranges::find(file, '\n');
  std::string line(file.begin(), end_of_line);
  const bool is_signed = line.contains('-');
  const bool big_endian = line.starts_with("PG ML");
  std::erase_if(line, [](char c) { return c != ' ' && (c < '0' || c > '9'); });
  Plane plane;
  std::istringstream(line) >> plane.depth >> plane.width >> plane.height;
  const int bytes = plane.depth > 8 ? 2 : 1;
  for (auto at = end_of_line + 1; file.end() - at >= bytes; at += bytes) {
    const int value = bytes == 1 ? at[0] : big_endian ? at[0] << 8 | at[1] : at[1] << 8 | at[0];
    plane.samples.push_back(is_signed && value >> (8 * bytes - 1) != 0 ? value - (1 << 8 * bytes) : value);
  }
  return plane;
}

testing::AssertionResult agree(const Plane& actual, const Plane& expected, int tolerance) {
  if (actual.width != expected.width || actual.height != expected.height ||
      actual.samples.size() != expected.samples.size()) {
    return testing::AssertionFailure() << "the size is " << actual.width << 'x' << actual.height << " in "
                                       << actual.samples.size() << " samples, not " << expected.width << 'x'
                                       << expected.height << " in " << expected.samples.size();
  }
  for (size_t i = 0; i < actual.samples.size(); ++i) {
    if (std::abs(actual.samples[i] - expected.samples[i]) <= tolerance) continue;
    return testing::AssertionFailure() << "sample " << i % actual.width << ',' << i / actual.width << " is "
                                       << actual.samples[i] << ", not " << expected.samples[i];
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult agree(const Image& actual, const Image& expected, int tolerance) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure() << actual.size() << " components, not " << expected.size();
  for (size_t c = 0; c < actual.size(); ++c) {
    if (auto result = agree(actual[c], expected[c], tolerance); !result)
      return result << " in component " << c;
  }
  return testing::AssertionSuccess();
}

}  // namespace cudaj2k::test
