#include "cuda/transcode/part1_batch.h"

#include "cuda/codestream/box_writer.h"
#include "cuda/codestream/limits.h"
#include "cuda/plan/cost.h"

namespace cudaj2k::transcode {
namespace {

size_t frame_size(Bytes data) {
  return data.size() < kFrameStartBytes || !starts_frame(data) ? data.size()
                                                               : FrameScanner().scan(data, true, true).size;
}

/// The frame that follows with only zeros in between, or nothing.
Bytes next_frame(Bytes rest) {
  const size_t zeros = std::ranges::find_if(rest, [](uint8_t byte) { return byte != 0; }) - rest.begin();
  // A box's length starts with zeros of its own.
  for (size_t at = zeros - std::min<size_t>(zeros, 4); at <= zeros; ++at) {
    if (surely_starts_frame(rest.subspan(at))) return rest.subspan(at);
  }
  return {};
}

Wrapping for_ht(Wrapping wrapping) { return wrapping == Wrapping::jp2 ? Wrapping::jph : wrapping; }

}  // namespace

bool has_large_blocks(const Header& header) {
  const Grid blocks = header.defaults.components[0].coding.blocks;
  return 1 << (blocks.width_log2 + blocks.height_log2) > 32 * 32;
}

Part1Batch::Part1Batch(std::shared_ptr<Device> device, uint32_t parallel_warps)
    : device_(std::move(device)),
      mq_(*device_, parallel_warps),
      queue_(device_->create_queue()),
      writer_(*device_, *queue_) {}

void Part1Batch::transcode(std::span<Task* const> tasks, bool urgent) {
  run_guarded(tasks, *queue_, [&] {
    queue_->enter(Phase::parse);
    reading_.clear();
    writing_.clear_streams();
    pieces_.clear();
    heap_bytes_ = 0;
    has_large_blocks_ = false;
    for (size_t i = 0; i < tasks.size(); ++i) plan(*tasks[i], i);
    recode(tasks.size(), urgent);
    place_pieces(tasks);
    deliver();
  });
}

void Part1Batch::plan(Task& task, size_t index) {
  try {
    Bytes rest = task.request.input;
    header_.read(rest);
    const Wrapping own = for_ht(header_.boxes.wrapping);
    task.outcome.unchanged =
        header_.ht_magnitude_bound > 0 && for_ht(task.request.wrapping.value_or(own)) == own;
    if (header_.ht_magnitude_bound > 0) {
      allow_for_heap();
      task.outcome.doubt = recoder_.find_damage(header_, rest);
    }
    for (int count = 0; !task.outcome.unchanged && !rest.empty(); ++count) {
      if (count == 2)
        throw Error(Fault::unsupported, "it holds more than one frame; htj2kparse can split them");
      const size_t size = frame_size(rest);
      const Bytes next = next_frame(rest.subspan(size));
      add_piece(task, index, rest.first(size));
      if (next.empty() && !is_padding(rest.subspan(size)))
        task.outcome.note = find_frame_start(rest, size) < rest.size()
                                ? "a further codestream, after other data, was left out"
                                : "data after the picture was left out";
      rest = next;
    }
  } catch (const Error& error) {
    task.outcome.error = error;
  }
}

/// For the codestream whose header has been read: Part 1 is divided and listed once to read it and once to
/// write it.
void Part1Batch::allow_for_heap() {
  const bool recoded = header_.ht_magnitude_bound == 0;
  const FrameCost cost = estimate_cost(header_);
  const size_t listed = heap_bytes_ + (recoded ? 2 * cost.lists : 0);
  const size_t needed = listed + (recoded ? 2 : 1) * cost.layouts;
  if (needed > heap_.bytes().host) heap_.add({.host = needed - heap_.bytes().host});
  heap_bytes_ = listed;
}

void Part1Batch::add_piece(Task& task, size_t index, Bytes bytes) {
  header_.read(bytes);
  const Wrapping wrapping = for_ht(task.request.wrapping.value_or(header_.boxes.wrapping));
  const bool was_file = header_.boxes.wrapping >= Wrapping::jp2;
  const FileParts parts = split_file(bytes);
  Piece piece;
  piece.task = index;
  if (wrapping == Wrapping::codestream_box) piece.head = codestream_box_header(0);
  if (wrapping == Wrapping::jph) {
    const auto& describe = task.request.describe;
    piece.head = was_file ? jph_header(parts.first_boxes)
                          : file_header(header_.canvas, true, describe ? describe(header_) : BoxInfo(), 0);
    piece.last_boxes = parts.last_boxes;
  } else if (was_file) {
    task.outcome.note = "its boxes, which say what its colours mean, were left out";
  }
  piece.box_bytes = piece.head.size();
  if (header_.ht_magnitude_bound > 0) {
    piece.kept = parts.codestream;
  } else {
    limits::kSamples.check(header_.canvas.samples());
    allow_for_heap();
    has_large_blocks_ = has_large_blocks_ || has_large_blocks(header_);
    const JobLists::Mark mark = reading_.mark();
    try {
      piece.head.append_range(recoder_.plan(
          header_, {bytes, static_cast<uint16_t>(index), task.request.input_pinned}, reading_, writing_));
    } catch (const Error&) {
      reading_.rewind(mark);
      throw;
    }
  }
  pieces_.push_back(std::move(piece));
}

void Part1Batch::recode(size_t task_count, bool urgent) {
  const size_t status_bytes = task_count * sizeof(uint32_t);
  std::memset(status_.fit(*device_, status_bytes), 0, status_bytes);
  if (writing_.frames.empty()) return;
  mq_.plan(reading_, urgent);
  queue_->enter(Phase::upload);
  mq_.upload(reading_, *device_, *queue_);
  const auto* gathered = gathered_.upload<const uint8_t*>(*device_, *queue_, reading_.gathered);
  input_.upload(reading_.input, *device_, *queue_);
  BlockMemory memory{input_.data(), gathered, work_.fit(*device_, reading_.work_bytes), nullptr,
                     reinterpret_cast<uint32_t*>(status_.data())};
  queue_->enter(Phase::blocks);
  mq_.decode_passes(memory, *queue_);
  // Streams share the copy engines' queues, where an upload that waited for so long a kernel would hold up
  // those of other batches.
  if (has_large_blocks_ && !urgent) queue_->finish(false);
  writer_.take_jobs(writing_);
  writer_.begin(urgent);
  memory.scratch = writer_.memory().scratch;
  queue_->enter(Phase::blocks);
  mq_.write_samples(memory, *queue_);
  const uint32_t* size = writer_.code(recoding_steps()).data();
  for (Piece& piece : pieces_) piece.coded_bytes = piece.kept.empty() ? *size++ : 0;
}

void Part1Batch::place_pieces(std::span<Task* const> tasks) {
  for (auto first = pieces_.begin(); first != pieces_.end();) {
    const size_t index = first->task;
    const std::span own(
        first, std::find_if(first, pieces_.end(), [&](const Piece& piece) { return piece.task != index; }));
    first += std::ssize(own);
    Task& task = *tasks[index];
    if (reinterpret_cast<const uint32_t*>(status_.data())[index] != 0)
      task.outcome.error.emplace(Fault::damaged, "a code-block is damaged");
    if (task.outcome.error) continue;
    size_t size = 0;
    for (const Piece& piece : own) size += piece.size();
    uint8_t* at = task.request.allocate(size);
    for (Piece& piece : own) piece.destination = std::exchange(at, at + piece.size());
  }
}

void Part1Batch::deliver() {
  deliveries_.clear();
  for (const Piece& piece : pieces_) {
    if (piece.kept.empty()) deliveries_.push_back({piece.head.size(), piece.coded_bytes, piece.destination});
  }
  if (!deliveries_.empty()) writer_.deliver(deliveries_);
  for (const Piece& piece : pieces_) {
    if (piece.destination == nullptr) continue;
    uint8_t* end = std::ranges::copy(piece.kept, std::ranges::copy(piece.head, piece.destination).out).out +
                   piece.coded_bytes;
    std::ranges::copy(piece.last_boxes, end);
    set_codestream_size({piece.destination, piece.box_bytes}, end - piece.destination - piece.box_bytes);
  }
}

}  // namespace cudaj2k::transcode
