#include "cinema/mxf_header.h"

#include <algorithm>
#include <array>

#include "cinema/uuid.h"
#include "cuda/mapped_file.h"

namespace cudaj2k::cinema {
namespace {

/// A label's second half, which says what it is.
constexpr uint64_t kPrimer = 0x0D01020101050100;
constexpr uint64_t kCdciDescriptor = 0x0D01010101012800;
constexpr uint64_t kRgbaDescriptor = 0x0D01010101012900;
constexpr uint64_t kCryptographicContext = 0x0D01040102020000;
constexpr uint64_t kCryptographicKeyId = 0x0209030102000000;
constexpr uint32_t kEssence = 0x0D010301;  ///< The start of that half, encrypted or not.

constexpr uint16_t kFrameLayout = 0x320C;
constexpr uint16_t kAspectRatio = 0x320E;
constexpr uint16_t kComponentMinRef = 0x3407;

uint64_t number_in(Bytes bytes) { return ByteReader(bytes, "").number(bytes.size()); }

uint64_t next_label(ByteReader& in) { return number_in(in.take(16).subspan(8)); }

uint16_t tag_of_key_id(ByteReader primer) {
  primer.take(8);  // The count of its entries, and their size.
  while (primer.left() > 0) {
    const uint16_t tag = primer.u16();
    if (next_label(primer) == kCryptographicKeyId) return tag;
  }
  return 0;
}

std::string as_uuid(Bytes bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const uint8_t byte : bytes) text += {kDigits[byte / 16], kDigits[byte % 16]};
  return plain_uuid(text);
}

void read_set(uint64_t label, ByteReader set, uint16_t key_id_tag, MxfHeader& header) {
  constexpr int kSeparateFields = 1;
  constexpr int kMixedFields = 3;
  header.is_ycbcr = header.is_ycbcr || label == kCdciDescriptor;
  while (set.left() > 0) {
    const uint16_t tag = set.u16();
    const Bytes value = set.take(set.u16());
    const uint64_t number = number_in(value);
    if (tag == key_id_tag) header.key_id = as_uuid(value);
    if (tag == kFrameLayout) {
      header.is_interlaced = number == kSeparateFields || number == kMixedFields;
      header.has_separate_fields = number == kSeparateFields;
    }
    if (tag == kComponentMinRef) header.is_narrow_rgb = number >= 16;
    if (tag == kAspectRatio && static_cast<uint32_t>(number) != 0)
      header.aspect = static_cast<double>(number >> 32) / static_cast<uint32_t>(number);
  }
}

}  // namespace

MxfHeader MxfHeader::of(const std::filesystem::path& file) {
  constexpr std::array<uint8_t, 4> kLabelStart = {0x06, 0x0E, 0x2B, 0x34};
  constexpr size_t kLongestRunIn = 65536;
  const MappedFile mapped(file);
  const Bytes bytes = mapped.bytes();
  const Bytes start = bytes.first(std::min(bytes.size(), kLongestRunIn));
  ByteReader in(bytes.subspan(std::ranges::search(start, kLabelStart).begin() - start.begin()), "the header");
  MxfHeader header;
  try {
    uint16_t key_id_tag = 0;
    for (uint64_t label = next_label(in); label != 0 && label >> 32 != kEssence; label = next_label(in)) {
      const uint8_t length = in.u8();  // In BER.
      const ByteReader value(in.take(length < 0x80 ? length : in.number(length - 0x80)), "a set");
      if (label == kPrimer) key_id_tag = tag_of_key_id(value);
      if (label == kCdciDescriptor || label == kRgbaDescriptor || label == kCryptographicContext)
        read_set(label, value, key_id_tag, header);
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what was read is the answer
  }
  return header;
}

}  // namespace cudaj2k::cinema
