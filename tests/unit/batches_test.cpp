// Many frames at once.
#include <deque>

#include "cuda/decoder.h"
#include "cuda/device/pinned_cache.h"
#include "cuda/plan/mq_order.h"
#include "tests/support/decode.h"
#include "tests/support/edits.h"
#include "tests/support/recipes.h"

namespace cudaj2k::test {
namespace {

std::vector<Data> varied_frames(uint32_t count) {
  std::vector<Data> frames;
  for (uint32_t seed = 0; seed < count; ++seed) {
    Dice dice(seed);
    frames.push_back(random_frame(dice));
  }
  return frames;
}

TEST(Batch, HoldsFramesOfAnyKindAndABadOneFailsAlone) {
  const std::vector<Data> frames = varied_frames(40);
  std::deque<Components> pictures;
  std::deque<DecodeTask> tasks;
  std::vector<DecodeTask*> batch;
  for (size_t i = 0; i < frames.size(); ++i) {
    DecodeRequest request = pictures.emplace_back(frames[i]).request();
    if (i % 7 == 3) request.input = request.input.first(30);
    batch.push_back(&tasks.emplace_back(DecodeTask{request, {}}));
  }
  BatchDecoder(device(), device()->capacity().parallel_warps).decode(batch, false);
  for (size_t i = 0; i < frames.size(); ++i) {
    EXPECT_EQ(tasks[i].outcome.error.has_value(), i % 7 == 3);
    EXPECT_EQ(tasks[i].outcome.damage, "");
    EXPECT_TRUE(i % 7 == 3 || agree(image_of(pictures[i]), decode_whole(frames[i]), 0)) << i;
  }
}

TEST(Decoder, GivesFramesBackInOrder) {
  const std::vector<Data> frames = varied_frames(12);
  std::vector<Image> expected(frames.size());
  std::ranges::transform(frames, expected.begin(), [](const Data& frame) { return decode_whole(frame); });
  Decoder decoder(device());
  std::deque<Components> in_flight;
  Dice dice(1);
  constexpr size_t kTotal = seeds(Decoder::kMaxInFlight + 100);
  for (size_t submitted = 0, received = 0; received < kTotal;) {
    if (submitted < kTotal && (in_flight.empty() || (in_flight.size() < 50 && !dice.one_in(3)))) {
      decoder.submit(in_flight.emplace_back(frames[submitted++ % frames.size()]).request());
      continue;
    }
    ASSERT_FALSE(decoder.receive().error);
    ASSERT_TRUE(agree(image_of(in_flight.front()), expected[received++ % frames.size()], 0)) << received;
    in_flight.pop_front();
  }
}

TEST(Part1Warps, HoldEveryBlockOnceAndGiveTheLongestFewNeighbours) {
  Dice dice(1);
  JobLists jobs;
  for (int i = 0; i < 3000; ++i) {
    MqBlockJob& block = jobs.mq_blocks.emplace_back();
    block.target.width = block.target.height = dice.between(1, 64);
    block.passes = dice.between(1, 20);
    block.size = i % 100 == 0 ? 5000 : dice.between(0, 200);
  }
  order_mq_blocks(jobs, kLanes, 30);
  EXPECT_LE(jobs.mq_warps.size(), 3000 / kLanes + 2 * 30);
  std::vector<int> visits(jobs.mq_blocks.size());
  for (const MqWarpJob& warp : jobs.mq_warps) {
    EXPECT_LE(warp.count, kLanes);
    int long_blocks = 0;
    for (const uint32_t block : std::span(jobs.mq_order).subspan(warp.first, warp.count)) {
      ++visits[block];
      long_blocks += block % 100 == 0 ? 1 : 0;
    }
    EXPECT_LE(long_blocks, 1);
  }
  EXPECT_EQ(std::ranges::count(visits, 1), visits.size());
}

TEST(PinnedCache, DropsItsOldestSizeForANewOne) {
  constexpr size_t kBlock = 1 << 20;
  const std::shared_ptr<Device> own = open_cpu_device();
  own->meter()->set_budget({0, 16 * kBlock});  // An eighth is for spares.
  const auto cache = std::make_shared<PinnedCache>(own);
  for (const size_t size : {2 * kBlock, kBlock, kBlock}) {
    cache->take(size).reset();
    EXPECT_EQ(own->meter()->statistics().memory.host, size);
  }
}

TEST(PinnedCache, KeepsAllThatWasInFlightAtOnce) {
  constexpr size_t kBlock = 8 << 20;
  constexpr size_t kCount = 40;
  const std::shared_ptr<Device> own = open_cpu_device();
  const auto cache = std::make_shared<PinnedCache>(own);
  std::vector<Memory> frames(kCount);
  std::ranges::generate(frames, [&] { return cache->take(kBlock); });
  frames.clear();
  EXPECT_EQ(own->meter()->statistics().memory.host, kCount * kBlock);
}

/// The device under test, with little memory, and a count of what is taken.
class SmallDevice : public Device {
 public:
  explicit SmallDevice(size_t memory) : Device(device()->is_gpu()), memory_(memory) {}

  std::string name() const override { return "small"; }
  std::unique_ptr<Queue> create_queue() override { return device()->create_queue(); }

  Capacity capacity() const override {
    Capacity capacity = device()->capacity();
    capacity.memory = memory_;
    return capacity;
  }

  Memory allocate_frame(Space space, size_t bytes) override {
    ++allocations;
    if (bytes > memory_) throw Error(Fault::memory, "out of memory");
    return device()->allocate(space, bytes);
  }

  std::atomic<int> allocations = 0;

 private:
  size_t memory_;
};

TEST(Decoder, DepthShrinksToFitTheMemory) {
  const Data frame = resized(encode_with_openjph({.depth = 12}).bytes, 3840, 2160);
  Components picture(frame);
  const FrameCost cost =
      estimate_cost(picture.header(), choose_view(picture.header(), {}, *picture.request().layout, 0));
  const auto depth = [&](size_t memory) {
    return Decoder(std::make_shared<SmallDevice>(memory))
        .prepare(picture.request().layout->bytes, cost, true);
  };
  EXPECT_EQ(depth(250'000'000), 2);
  EXPECT_GT(depth(3'000'000'000), depth(250'000'000));
}

TEST(Decoder, AllocatesNothingOnceWarmAndSurvivesRunningOut) {
  const auto small = std::make_shared<SmallDevice>(20'000'000);
  Decoder decoder(small);
  const auto decode_one = [&](const Data& frame) {
    Components picture(frame);
    decoder.submit(picture.request());
    return decoder.receive();
  };
  const Data frame = encode_with_openjph({}).bytes;
  EXPECT_TRUE(decode_one(resized(frame, 3000, 3000)).error);
  EXPECT_FALSE(decode_one(frame).error);
  const int warm = small->allocations;
  for (int i = 0; i < 100; ++i) EXPECT_FALSE(decode_one(frame).error);
  EXPECT_EQ(small->allocations, warm);
}

TEST(Decoder, TakesFewerAtOnceWhenMemoryRunsOut) {
  const Stream stream = encode_with_openjph({.size = {200, 200}});
  const auto small = std::make_shared<SmallDevice>(SIZE_MAX);
  small->meter()->set_budget({1'500'000, 1'500'000});
  std::deque<Components> pictures;
  Decoder decoder(small);
  for (int i = 0; i < 40; ++i) decoder.submit(pictures.emplace_back(stream.bytes).request());
  for (const Components& picture : pictures) {
    ASSERT_FALSE(decoder.receive().error);
    EXPECT_TRUE(agree(image_of(picture), stream.source, 0));
  }
}

}  // namespace
}  // namespace cudaj2k::test
