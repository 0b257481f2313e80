// ISO/IEC 15444-4: each row of cases.tsv is one component, with its reference and limits.
#include <cmath>
#include <fstream>

#include "tests/support/decode.h"

namespace cudaj2k::test {
namespace {

double mean_squared_error(const Plane& a, const Plane& b) {
  double sum = 0;
  for (size_t i = 0; i < a.samples.size(); ++i) sum += std::pow(a.samples[i] - b.samples.at(i), 2);
  return sum / static_cast<double>(a.samples.size());
}

using Conformance = WithData;

TEST_F(Conformance, EveryCaseHolds) {
  const fs::path folder = data_folder() / "conformance";
  std::ifstream cases(folder / "cases.tsv");
  std::string name;
  std::getline(cases, name);
  std::string reference;
  size_t component = 0;
  int reduce = 0;
  int peak_limit = 0;
  double mean_limit = 0;
  int rows = 0;
  while (cases >> name >> component >> reduce >> reference >> peak_limit >> mean_limit) {
    SCOPED_TRACE(name + ", component " + std::to_string(component));
    const Plane decoded = decode_whole(read_file(folder / name), reduce).at(component);
    const Plane expected = read_pgx(folder / reference);
    EXPECT_TRUE(agree(decoded, expected, peak_limit));
    EXPECT_LE(mean_squared_error(decoded, expected), mean_limit);
    ++rows;
  }
  EXPECT_TRUE(cases.eof());
  EXPECT_GT(rows, 0);
  std::cout << rows << " rows\n";
}

}  // namespace
}  // namespace cudaj2k::test
