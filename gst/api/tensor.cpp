// From codestreams and samples into memory that the application owns.
#include <deque>
#include <map>

#include "cuda/api/context.h"
#include "gst/tensor/metas.h"

namespace cudaj2k::api {
namespace {

using namespace tensor;

std::vector<double> statistics(const float* values, size_t count) {
  require(count <= 4 && (values != nullptr || count == 0), "mean and std each need a value for each channel");
  return {values, values + count};
}

Format read_format(const cudaj2k_tensor_format& given) {
  require(is_among(given.layout, CUDAJ2K_LAYOUT_NHWC) && is_among(given.dtype, CUDAJ2K_DTYPE_BFLOAT16) &&
              is_among(given.normalization, CUDAJ2K_NORMALIZATION_MEAN_STD) &&
              is_among(given.fit, CUDAJ2K_FIT_CROP),
          "the layout, dtype, normalization or fit is unknown");
  const Format format{{given.width, given.height},
                      static_cast<int>(given.channels),
                      static_cast<Layout>(given.layout),
                      static_cast<Element>(given.dtype),
                      static_cast<Normalisation>(given.normalization),
                      statistics(given.mean, given.mean_count),
                      statistics(given.deviation, given.deviation_count)};
  format.check();
  return format;
}

/// Where the first of `count` items goes.
uint8_t* first_slot(const cudaj2k_destination& destination, const Format& format, size_t count,
                    const Device& device) {
  const size_t element = bytes_of(format.element);
  require(destination.data != nullptr, "the destination is null");
  require(reinterpret_cast<uintptr_t>(destination.data) % element == 0, "the destination is not aligned for ",
          name_of(format.element));
  const size_t room = destination.size / element;
  require(
      destination.offset <= room && count <= (room - destination.offset) / (format.item_bytes() / element),
      "the destination has room for ", room, " elements, too few for ", count, " items of ",
      format.item_bytes() / element, " from element ", destination.offset, " on");
  auto* start = static_cast<uint8_t*>(destination.data);
  device.check_writable(start, destination.offset * element + count * format.item_bytes());
  return start + destination.offset * element;
}

/// The items of one call, on their way through the decoder.
class Writing {
 public:
  Writing(cudaj2k_context& context, Format format, Fit fit, Slot first, cudaj2k_status* statuses)
      : context_(context), format_(std::move(format)), fit_(fit), first_(first), statuses_(statuses) {}
  Writing(const Writing&) = delete;
  Writing& operator=(const Writing&) = delete;
  ~Writing() { context_.decoder.discard(); }

  void add(const cudaj2k_item& given, size_t index) {
    Pending pending{index, nullptr, 0};
    Load load;
    try {
      pending.item = read(given);
      load = planner_.plan(format_, true);
    } catch (const Error& error) {
      end(index, error);
      return;
    }
    while (!context_.decoder.has_room_for(load)) receive();
    context_.decoder.admit(load);
    pending.requests = planner_.submit(context_.decoder, {address_of(index), first_.stream});
    pending_.push_back(std::move(pending));
  }

  /// Returns why the first item that failed did so, or nothing.
  std::string finish() {
    while (!pending_.empty()) receive();
    if (failures_.empty()) return {};
    Queue& queue = *context_.queue;
    queue.wait_for_stream(first_.stream.value_or(nullptr));
    for (const auto& [index, cause] : failures_) queue.clear(address_of(index), format_.item_bytes());
    queue.finish(false);
    return "item " + std::to_string(failures_.begin()->first) + ": " + failures_.begin()->second;
  }

 private:
  struct Pending {
    size_t index;
    std::unique_ptr<Item> item;
    int requests;
  };

  uint8_t* address_of(size_t index) const { return first_.address + index * format_.item_bytes(); }

  std::unique_ptr<Item> read(const cudaj2k_item& given) {
    require(given.max_layers >= 0, "max_layers is negative");
    ItemOptions options{
        {{{given.roi_x, given.roi_y, given.roi_width, given.roi_height}, given.reduce, given.max_layers}, {}},
        fit_,
        {given.flip_x != 0, given.flip_y != 0}};
    std::unique_ptr<Item> item;
    if (given.sample != nullptr) {
      GstBuffer* buffer = gst_sample_get_buffer(given.sample);
      const GstCaps* caps = gst_sample_get_caps(given.sample);
      require(buffer != nullptr && caps != nullptr && gst_caps_is_fixed(caps),
              "the sample lacks a buffer or caps");
      apply_item_metas(buffer, options);
      item = std::make_unique<Item>(buffer, InputFormat::of(caps), context_.device->context());
    } else {
      require(given.data != nullptr, "it has neither data nor a sample");
      item = std::make_unique<Item>(Bytes(given.data, given.size));
    }
    planner_.read(*item, options);
    return item;
  }

  void receive() {
    end(pending_.front().index, receive_item(context_.decoder, pending_.front().requests));
    pending_.pop_front();
  }

  void end(size_t index, const std::optional<Error>& error) {
    if (error && error->blames_machine()) throw Error(*error);
    if (error) failures_[index] = error->what();
    if (statuses_ != nullptr) statuses_[index] = error ? CUDAJ2K_BAD_ITEM : CUDAJ2K_OK;
  }

  cudaj2k_context& context_;
  Format format_;
  Fit fit_;
  Slot first_;
  cudaj2k_status* statuses_;
  ItemPlanner planner_;
  std::deque<Pending> pending_;
  std::map<size_t, std::string> failures_;
};

}  // namespace
}  // namespace cudaj2k::api

cudaj2k_status cudaj2k_write_tensor(cudaj2k_context* context, const cudaj2k_item* items, size_t count,
                                    const cudaj2k_tensor_format* format, cudaj2k_destination destination,
                                    cudaj2k_status* statuses) {
  using namespace cudaj2k;
  std::string failure;
  const cudaj2k_status status = api::guarded([&] {
    require(context != nullptr && items != nullptr && format != nullptr, "an argument is null");
    require(count > 0, "the count of items is zero");
    const tensor::Format checked = api::read_format(*format);
    const tensor::Slot first{api::first_slot(destination, checked, count, *context->device),
                             destination.stream};
    api::Writing writing(*context, checked, static_cast<tensor::Fit>(format->fit), first, statuses);
    for (size_t i = 0; i < count; ++i) writing.add(items[i], i);
    failure = writing.finish();
  });
  return failure.empty() ? status : api::fail(CUDAJ2K_BAD_ITEM, failure);
}
