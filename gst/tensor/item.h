// One picture on its way into a tensor, whether it comes coded or raw.
#pragma once

#include "cuda/tensor/format.h"
#include "cuda/tensor/item_decoder.h"
#include "gst/format_guard.h"
#include "gst/mapped_picture.h"
#include "gst/output_format.h"

namespace cudaj2k::tensor {

/// What caps say of the buffers that follow.
struct InputFormat {
  Label label;
  std::optional<GstVideoInfo> video;

  /// Throws if they are of raw video that is not known.
  static InputFormat of(const GstCaps* caps);
};

/// Holds a picture's bytes where the decoder can read them.
class Item {
 public:
  explicit Item(Bytes codestream) : coded_(codestream) {}

  /// CUDA memory of `context` stays where it is.
  Item(GstBuffer* buffer, const InputFormat& format, ForeignHandle context);

 private:
  friend class ItemPlanner;

  Ref<GstBuffer> buffer_;
  Label label_;
  Bytes coded_;
  std::unique_ptr<Mapping> mapping_;
  std::unique_ptr<MappedPicture> raw_;
};

struct ItemOptions {
  DecodeOptions decode;
  Fit fit = Fit::resize;
  Flip flip;
};

/// Where an item goes.
struct Slot {
  uint8_t* address;
  std::optional<ForeignHandle> stream;  ///< As DecodeRequest::picture_stream.
};

/// Every call throws for a picture that is bad, or that cannot give what is asked.
class ItemPlanner {
 public:
  /// For items that form a stream.
  void guard_format() { guard_.emplace(); }

  /// The other calls are about this item.
  void read(Item& item, const ItemOptions& options);

  const Source& source() const { return source_; }

  /// The item's size, where the width and the height are these or 0 for free.
  Size size(Size given) const;

  Load plan(const Format& format, bool on_device);

  /// Once the decoder has room for the load. Returns the number of requests, which is 2 for two fields.
  int submit(ItemDecoder& decoder, Slot slot);

 private:
  std::shared_ptr<PictureLayout> layout_for(const Format& format, int codestream) const;

  ItemOptions options_;
  Header header_;
  Header raw_header_;
  StreamFormat stream_;
  std::optional<FormatGuard<StreamFormat>> guard_;
  Source source_;
  Bytes coded_;
  DecodeRequest request_;
  std::array<std::shared_ptr<PictureLayout>, 2> layouts_;
};

/// Waits for an item's requests. A picture with anything missing counts as failed.
std::optional<Error> receive_item(ItemDecoder& decoder, int requests);

}  // namespace cudaj2k::tensor
