// What htj2kparse does to a stream: finds its frames, reads their boxes and main headers, and wraps them
// anew.
#include "cuda/codestream/framing.h"

#include "cuda/codestream/box_writer.h"
#include "gst/coded_caps.h"
#include "tests/fuzz/target.h"

namespace cudaj2k::fuzz {
namespace {

/// Gives the scanner what it asks for and `surplus` bytes more.
size_t frame_size(Bytes rest, size_t surplus) {
  FrameScanner scanner;
  for (size_t wanted = kFrameStartBytes;;) {
    const Bytes data = rest.first(std::min(wanted + surplus, rest.size()));
    const FrameScanner::Answer answer = scanner.scan(data, wanted > rest.size(), false);
    verify(answer.complete == (answer.size <= data.size()) && answer.size > 0, "the scanner answers ",
           answer.size, " for ", data.size(), " bytes");
    if (answer.complete) return answer.size;
    wanted = answer.size;
  }
}

/// The one way in which a cut may matter. So as not to wait for the next frame, one with a Psot of zero ends
/// as soon as EOC is seen, though those bytes may turn out to be a size at the start of another.
bool took_next_header_for_eoc(Bytes rest, size_t size, size_t in_pieces) {
  constexpr size_t kUpToCsiz = 42;
  const Bytes header = rest.subspan(size).first(std::min(kUpToCsiz, rest.size() - size));
  return in_pieces > size && surely_starts_frame(rest.subspan(size)) &&
         !std::ranges::search(header, std::array<uint8_t, 2>{0xFF, 0xD9}).empty();
}

void verify_new_boxes(Bytes frame, const Header& header, const BoxInfo& boxes) {
  const Bytes codestream = split_file(frame).codestream;
  Data file = file_header(header.canvas, header.ht_magnitude_bound > 0, boxes, codestream.size());
  file.append_range(codestream);
  BoxInfo read;
  verify(std::ranges::equal(without_refusal("a new file", [&] { return unwrap(file, read); }), codestream),
         "new boxes hide the codestream");
}

void describe(const Data& frame, const Label& label) {
  static Header header;
  const std::optional<FrameDescription> description = FrameDescription::of(frame, label, header);
  if (!description) return;
  const Ref<GstCaps> caps(gst_caps_new_empty_simple(media_type(description->wrapping)));
  describe_frame(header, description->stream, caps.get());
  verify_new_boxes(frame, header, boxes_for(description->stream));
}

}  // namespace

void try_input(const Data& input, Dials& dials) {
  const size_t surplus = dials.below(256);
  const Label label{.interlaced = dials.below(2) == 1, .says_fields = dials.below(2) == 1};
  verify(find_second_field(input) <= input.size(), "the second field starts past the end");
  for (size_t start = 0; (start = find_frame_start(input, start)) + kFrameStartBytes <= input.size();) {
    const Bytes rest = Bytes{input}.subspan(start);
    const size_t size = frame_size(rest, rest.size());
    const size_t in_pieces = frame_size(rest, surplus);
    verify(in_pieces == size || took_next_header_for_eoc(rest, size, in_pieces), "the frame at ", start,
           " has ", size, " or ", in_pieces, " bytes, depending on how the stream is cut");
    describe({rest.data(), rest.data() + size}, label);
    start += size;
  }
}

}  // namespace cudaj2k::fuzz
