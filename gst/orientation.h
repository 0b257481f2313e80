// The image-orientation tag of a stream whose pictures may each have EXIF.
#pragma once

#include <gst/tag/tag.h>

#include <string>
#include <utility>

#include "cuda/codestream/bytes.h"
#include "gst/handles.h"

namespace cudaj2k {

class Orientation {
 public:
  /// For each picture, with its EXIF from the TIFF header on, if any. Returns whether the tag has changed.
  bool follow(Bytes exif) {
    std::string name = name_in(exif);
    if (name.empty() && !name_.empty()) name = "rotate-0";  // A tag holds until another replaces it.
    return std::exchange(name_, name) != name;
  }

  void add_to(GstTagList* tags) const {
    if (!name_.empty())
      gst_tag_list_add(tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, name_.c_str(), nullptr);
  }

 private:
  static std::string name_in(Bytes exif) {
    if (exif.empty()) return {};
    const Ref<GstBuffer> buffer(gst_buffer_new_memdup(exif.data(), exif.size()));
    const Ref<GstTagList> tags(gst_tag_list_from_exif_buffer_with_tiff_header(buffer.get()));
    const char* name = "";
    if (tags) gst_tag_list_peek_string_index(tags.get(), GST_TAG_IMAGE_ORIENTATION, 0, &name);
    return name;
  }

  std::string name_;  ///< Empty until a picture has had one.
};

}  // namespace cudaj2k
