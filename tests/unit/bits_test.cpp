// Properties of the bit readers and tag trees, against writers that follow the standard bit by bit.
#include "cuda/codestream/tag_tree.h"
#include "kernels/ht_readers.h"
#include "tests/support/recipes.h"

namespace cudaj2k::test {
namespace {

using Bits = std::vector<bool>;

/// Mostly ones, so that stuffing is common.
Bits random_bits(Dice& dice) {
  Bits bits(dice.between(1, 400));
  for (auto bit : bits) bit = !dice.one_in(12);
  return bits;
}

Data write_header(const Bits& bits) {
  Data bytes;
  int room = 0;
  for (const bool bit : bits) {
    if (room == 0) {
      room = !bytes.empty() && bytes.back() == 0xFF ? 7 : 8;
      bytes.push_back(0);
    }
    bytes.back() |= (bit ? 1 : 0) << --room;
  }
  if (bytes.back() == 0xFF) bytes.push_back(0);
  return bytes;
}

TEST(HeaderBits, ReadWhatWasWrittenAndEndWhereItEnded) {
  for (uint32_t seed = 0; seed < 2000; ++seed) {
    Dice dice(seed);
    const Bits bits = random_bits(dice);
    Data bytes = write_header(bits);
    const size_t length = bytes.size();
    bytes.resize(length + dice.between(0, 9), 0xFF);
    HeaderBits reader(bytes);
    for (size_t at = 0; at < bits.size();) {
      const int count = dice.between(1, static_cast<int>(std::min<size_t>(32, bits.size() - at)));
      uint32_t expected = 0;
      for (int i = 0; i < count; ++i) expected = expected << 1 | (bits[at++] ? 1 : 0);
      ASSERT_EQ(reader.take(count), expected) << seed;
    }
    ASSERT_EQ(reader.finish(), length) << seed;
  }
}

Data write_backward(const Bits& bits) {
  Data bytes;
  int used = 8;
  for (const bool bit : bits) {
    const bool after_high = bytes.size() < 2 || bytes[1] > 0x8F;
    if (used == 8 || (used == 7 && after_high && bytes[0] == 0x7F)) {
      bytes.insert(bytes.begin(), 0);
      used = 0;
    }
    bytes[0] |= (bit ? 1 : 0) << used++;
  }
  return bytes;
}

TEST(BackwardReader, ReadsWhatWasWrittenAtAnyAlignmentAndThenZeros) {
  for (uint32_t seed = 0; seed < 2000; ++seed) {
    Dice dice(seed);
    const Bits bits = random_bits(dice);
    const Data bytes = write_backward(bits);
    Data padded(bytes.size() + 16, 0xFF);
    uint8_t* start = &padded[4 + seed % 4];
    std::ranges::copy(bytes, start);
    ht::BackwardReader reader(start, static_cast<int>(bytes.size()), 0);
    for (size_t at = 0; at < bits.size() + 100;) {
      const int count = dice.between(1, 30);
      for (int i = 0; i < count; ++i, ++at)
        ASSERT_EQ((reader.peek() >> i & 1) != 0, at < bits.size() && bits[at]) << seed;
      reader.skip(count);
    }
  }
}

/// B.10.2, from the root down.
class TagWriter {
 public:
  TagWriter(const TagTreeShape& shape, int columns, const std::vector<int>& leaves)
      : shape_(shape), values_(shape.node_count(), 1000), sent_(shape.node_count()) {
    for (int i = 0; i < std::ssize(leaves); ++i) {
      for (int level = 0; level < shape.depth(); ++level) {
        int& value = values_[shape.index(level, i % columns, i / columns)];
        value = std::min(value, leaves[i]);
      }
    }
  }

  void write(int x, int y, int threshold, Bits& bits) {
    uint16_t low = 0;
    for (int level = shape_.depth() - 1; level >= 0; --level) {
      const uint32_t index = shape_.index(level, x, y);
      TagNode& node = sent_[index];
      for (node.at_least = std::max(node.at_least, low); !node.known && node.at_least < threshold;) {
        bits.push_back(node.known = node.at_least == values_[index]);
        if (!node.known) ++node.at_least;
      }
      low = node.at_least;
    }
  }

 private:
  TagTreeShape shape_;
  std::vector<int> values_;
  std::vector<TagNode> sent_;
};

TEST(TagTree, GivesEachLeafUpToARisingThreshold) {
  for (uint32_t seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    const int columns = dice.between(1, 13);
    const int rows = dice.between(1, 13);
    const int lowest = dice.between(0, 40);
    std::vector<int> leaves(static_cast<size_t>(columns) * rows);
    std::ranges::generate(leaves, [&] { return lowest + dice.between(0, 9); });
    const TagTreeShape shape(columns, rows);
    TagWriter writer(shape, columns, leaves);
    std::vector<TagNode> nodes(shape.node_count());
    for (int threshold = 1; threshold < 60; threshold += dice.pick({1, 2, 40})) {
      Bits bits = {true};
      for (int i = 0; i < columns * rows; ++i) writer.write(i % columns, i / columns, threshold, bits);
      const Data bytes = write_header(bits);
      HeaderBits reader(bytes);
      reader.flag();
      for (int i = 0; i < columns * rows; ++i) {
        ASSERT_EQ(read_tag(reader, shape, nodes.data(), i % columns, i / columns, threshold).value,
                  std::min(leaves[i], threshold))
            << seed;
      }
      ASSERT_EQ(reader.finish(), bytes.size()) << seed;
    }
  }
}

}  // namespace
}  // namespace cudaj2k::test
