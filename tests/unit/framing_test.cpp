// Frames are found in a stream that is cut anywhere.
#include "cuda/codestream/framing.h"

#include "tests/support/edits.h"
#include "tests/support/recipes.h"

namespace cudaj2k::test {
namespace {

std::vector<Data> split(const Data& stream, Dice& dice) {
  std::vector<Data> frames;
  FrameScanner scanner;
  for (size_t start = 0, have = kFrameStartBytes;
       (start = find_frame_start(stream, start)) < stream.size();) {
    const Bytes data = Bytes{stream}.subspan(start, std::min(have, stream.size() - start));
    const FrameScanner::Answer answer = scanner.scan(data, have > data.size(), false);
    have = (answer.complete ? kFrameStartBytes : answer.size) + dice.pick({0, 1, 700, 100'000});
    if (!answer.complete) continue;
    frames.push_back(slice(stream, start, start + answer.size));
    start += answer.size;
  }
  return frames;
}

Data untidy(const Data& bytes, Dice& dice) {
  const size_t sot = find_marker(bytes, kSot);
  const bool one_part = find_marker(bytes, kSot, sot + 12) == bytes.size();
  const Data decoy = {0, 0, 0xFF, 0xD9, 0xFF, 0x4F, 0xFF, 0x51};
  const Data open_ended = one_part ? overwritten(bytes, sot + kPsot, big_endian(0, 4)) : bytes;
  return dice.pick({bytes, box("jp2c", bytes), in_boxes(bytes, box("xml ", decoy)),
                    join({in_boxes(bytes, {}), box("uuid", join({decoy, decoy}))}),
                    join({slice(bytes, 0, sot), segment(0xFF64, decoy), slice(bytes, sot, bytes.size())}),
                    slice(bytes, 0, bytes.size() - 2), slice(bytes, 0, (sot + bytes.size()) / 2 + 6),
                    open_ended, slice(open_ended, 0, bytes.size() - 2)});
}

TEST(Framing, FindsEveryFrameWhateverThePieces) {
  Dice dice(7);
  std::vector<Data> clean(12);
  for (Data& frame : clean) frame = random_frame(dice);
  for (int round = 0; round < 200; ++round) {
    std::vector<Data> frames(6);
    Data stream = {1, 2, 3};
    for (Data& frame : frames) {
      frame = untidy(clean[dice.between(0, 11)], dice);
      const bool closed = frame[0] == 0xFF && frame.back() == 0xD9 && frame[frame.size() - 2] == 0xFF;
      stream = join({stream, frame, Data(closed ? dice.between(0, 3) : 0, 0)});
    }
    ASSERT_TRUE(split(stream, dice) == frames) << round;
  }
}

TEST(Framing, APieceThatEndsInsideTheNextHeaderChangesNothing) {
  const Data frame = encode_with_openjph({}).bytes;
  const Data cut = slice(frame, 0, find_marker(frame, kSot));
  const Data signature = slice(in_boxes({}, {}), 0, kFrameStartBytes);
  const Data stream = join({cut, {0, 0, 0, 0}, overwritten(frame, kXtsiz, signature)});
  const size_t whole = FrameScanner().scan(stream, false, false).size;
  EXPECT_EQ(whole, cut.size() + 4);
  FrameScanner scanner;
  EXPECT_FALSE(scanner.scan(Bytes{stream}.first(whole + kXtsiz + signature.size()), false, false).complete);
  EXPECT_EQ(scanner.scan(stream, false, false).size, whole);
}

TEST(Framing, TheHeaderOfAnOpenTilePartIsWalkedOnce) {
  const Data frame = encode_with_openjph({}).bytes;
  const size_t sot = find_marker(frame, kSot);
  const Data part = overwritten(tile_part(0, segment(kCom, Data(100)), {1, 2}), kPsot, big_endian(0, 4));
  Data stream = join({slice(frame, 0, sot), part, big_endian(kEoc, 2)});
  FrameScanner scanner;
  EXPECT_EQ(scanner.scan(Bytes{stream}.first(sot + 20), false, false).size,
            find_marker(stream, kSod, sot) + 4);
  stream[sot + 12] = 0;  // A second walk would stumble over this.
  const FrameScanner::Answer answer = scanner.scan(stream, false, false);
  EXPECT_TRUE(answer.complete);
  EXPECT_EQ(answer.size, stream.size());
}

}  // namespace
}  // namespace cudaj2k::test
