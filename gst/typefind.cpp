// Recognises what stock GStreamer does not: HTJ2K codestreams, and JPH and JPX files.
#include <string_view>

#include "cuda/codestream/boxes.h"
#include "gst/handles.h"
#include "gst/plugin.h"

namespace cudaj2k {
namespace {

void find_type(GstTypeFind* find, gpointer /*unused*/) {
  constexpr size_t kBrandOffset = 20;
  constexpr size_t kNeeded = kBrandOffset + 4;
  const uint8_t* data = gst_type_find_peek(find, 0, kNeeded);
  if (data == nullptr) return;
  const Bytes start(data, kNeeded);
  const std::string_view brand(reinterpret_cast<const char*>(data) + kBrandOffset, 4);
  if (starts_with_codestream(start)) {
    gst_type_find_suggest_empty_simple(find, GST_TYPE_FIND_MAXIMUM, "image/x-jpc");
  } else if (starts_with_signature_box(start) && (brand == "jph " || brand == "jpx ")) {
    gst_type_find_suggest_empty_simple(find, GST_TYPE_FIND_MAXIMUM, "image/jp2");
  }
}

}  // namespace

bool register_typefinder(GstPlugin* plugin) {
  const Ref<GstCaps> caps(gst_caps_from_string("image/x-jpc; image/jp2"));
  // Ahead of the finders that search all through a file, and can take coded bytes for MPEG or H.26x.
  return gst_type_find_register(plugin, "cudaj2k-typefind", GST_RANK_PRIMARY + 1, find_type,
                                "j2c,j2k,jpc,jhc,jph", caps.get(), nullptr, nullptr);
}

}  // namespace cudaj2k
