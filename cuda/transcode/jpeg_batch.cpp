#include "cuda/transcode/jpeg_batch.h"

#include <bitset>

#include "cuda/device/thread_pool.h"

namespace cudaj2k::transcode {
namespace {

/// For what follows a picture's data.
std::string describe_trailer(Bytes rest) {
  constexpr std::array<uint8_t, 2> kEndOfImage = {0xFF, 0xD9};
  constexpr std::array<uint8_t, 3> kStartOfImage = {0xFF, 0xD8, 0xFF};
  if (rest.size() >= 2 && std::ranges::equal(rest.first(2), kEndOfImage)) rest = rest.subspan(2);
  if (is_padding(rest)) return {};
  return std::ranges::search(rest, kStartOfImage).empty()
             ? "data after the picture was left out"
             : "a further JPEG after the picture, such as a gain map or a preview, was left out";
}

}  // namespace

JpegBatch::JpegBatch(const std::shared_ptr<Device>& device, uint32_t parallel_warps)
    : encoder_(device, parallel_warps), scans_(*device), coefficients_(device->meter()) {}

void JpegBatch::transcode(std::span<Task* const> tasks, bool urgent) {
  run_guarded(tasks, encoder_.queue(), [&] {
    encoder_.queue().enter(Phase::parse);
    pictures_.resize(tasks.size());
    scans_.begin(tasks.size(), urgent);
    for (size_t i = 0; i < tasks.size(); ++i) read(*tasks[i], i);
    decode_on_host(tasks);
    scans_.launch(encoder_.queue());
    encodings_.clear();
    for (size_t i = 0; i < tasks.size(); ++i) {
      if (tasks[i]->outcome.error) continue;
      aim(pictures_[i], *tasks[i]);
      encodings_.push_back(&pictures_[i].encoding);
    }
    encoder_.encode(encodings_, urgent);
    for (size_t i = 0; i < tasks.size(); ++i) conclude(*tasks[i], i);
  });
  pictures_.clear();
  coefficients_.clear();
}

void JpegBatch::read(Task& task, size_t index) {
  try {
    auto reader = std::make_unique<jpeg::Reader>(task.request.input);
    choose_coding(*reader, task.request);
    task.outcome.coding = coding_;
    const FrameInput input{task.request.input, static_cast<uint16_t>(index), task.request.input_pinned};
    if (reader->is_sequential_huffman()) {
      end_reading(*reader, add_scans(*reader, input), task, index);
    } else {
      coefficients_.add({.host = 2 * sizeof(int16_t) * coding_->samples()});  // libjpeg has its own copy.
      pictures_[index].unread = std::move(reader);
    }
  } catch (const Error& error) {
    task.outcome.error = error;
  }
}

/// This takes a hundred times as long as all the rest, so every core helps.
void JpegBatch::decode_on_host(std::span<Task* const> tasks) {
  if (std::ranges::none_of(pictures_, [](const Picture& picture) { return picture.unread != nullptr; }))
    return;
  static ThreadPool pool(usable_cores());
  pool.run(static_cast<uint32_t>(tasks.size()), [&](uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; ++i) decode_unread(*tasks[i], i);
  });
}

void JpegBatch::decode_unread(Task& task, size_t index) try {
  Picture& picture = pictures_[index];
  if (const std::unique_ptr<jpeg::Reader> reader = std::move(picture.unread))
    end_reading(*reader, reader->read_coefficients(picture.on_host), task, index);
} catch (const std::exception& failure) {
  task.outcome.error = Error::from(failure);
}

void JpegBatch::end_reading(const jpeg::Reader& reader, Bytes rest, Task& task, size_t index) {
  task.outcome.note = describe_trailer(rest);
  scans_.findings(index).spare_bytes = reader.met_spare_bytes();
  if (reader.lacks_scans()) task.outcome.doubt = "its scans leave some coefficients unfinished";
}

void JpegBatch::choose_coding(const jpeg::Reader& reader, const Request& request) {
  SourceFormat format = reader.format();
  BoxInfo boxes = reader.boxes();
  boxes.wrapping = request.wrapping.value_or(Wrapping::jph);
  if (!coding_ || coding_->format() != format || coding_->settings() != request.settings ||
      coding_->boxes() != boxes)
    coding_ = std::make_shared<encode::Coding>(std::move(format), request.settings, std::move(boxes));
}

/// Returns what follows the last.
Bytes JpegBatch::add_scans(jpeg::Reader& reader, const FrameInput& input) {
  std::bitset<jpeg::kMostComponents> seen;
  while (true) {
    const jpeg::Scan scan = reader.scan();
    for (const jpeg::Scan::Component& component : scan.components) {
      expect(!seen[component.index], "a component is in two scans of a sequential picture");
      seen.set(component.index);
    }
    const Bytes rest = scans_.add(scan, input, pictures_[input.index].decoded);
    if (seen.count() == coding_->format().components.size()) return rest;
    reader.next_scan(rest);
  }
}

void JpegBatch::aim(Picture& picture, const Task& task) const {
  encode::Request& request = picture.encoding.request;
  request.coding = task.outcome.coding;
  request.allocate = task.request.allocate;
  for (size_t c = 0; c < request.coding->format().components.size(); ++c) {
    request.picture.planes[c] =
        picture.on_host.empty()
            ? scans_.source(picture.decoded[c])
            : SourcePlane::of_blocks(picture.on_host[c].coefficients, picture.on_host[c].columns);
  }
}

void JpegBatch::conclude(Task& task, size_t index) const {
  Outcome& outcome = task.outcome;
  if (outcome.error) return;
  outcome.error = pictures_[index].encoding.outcome.error;
  const jpeg::Findings findings = scans_.findings(index);
  if (findings.too_few_blocks)
    outcome.error.emplace(Fault::damaged,
                          "the coded data is cut short or damaged: it ends before the last block");
  if (findings.bad_code)
    outcome.error.emplace(Fault::damaged, "the coded data is damaged: it holds an impossible Huffman code");
  if (findings.spare_bytes) outcome.doubt = "it has coded bytes that no block uses";
}

}  // namespace cudaj2k::transcode
