#include "cuda/jpeg/reader.h"

#include <algorithm>
#include <cstdio>  // jpeglib.h needs FILE.
#include <cstring>
#include <ranges>

// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "cuda/codestream/limits.h"
#include "cuda/codestream/markers.h"
#include "cuda/jpeg/colour.h"

namespace cudaj2k::jpeg {
namespace {

/// Each costs a pass over all blocks, however few bytes it has.
constexpr Limit kScans{256, "scans"};

constexpr int kApp1 = JPEG_APP0 + 1;

[[noreturn]] void fail(j_common_ptr common) {
  std::array<char, JMSG_LENGTH_MAX> text{};
  common->err->format_message(common, text.data());
  throw Error(Fault::damaged, text.data());
}

/// libjpeg would make up the rest of a picture after most warnings.
void judge_message(j_common_ptr common, int level) {
  const int code = common->err->msg_code;
  const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                        code == JWRN_BOGUS_ICC || code == JWRN_NOT_SEQUENTIAL;
  if (level < 0 && !harmless) fail(common);
  if (level < 0 && code == JWRN_EXTRANEOUS_DATA) ++common->err->num_warnings;
}

void report_by_throwing(jpeg_error_mgr& errors) {
  jpeg_std_error(&errors);
  errors.error_exit = fail;
  errors.emit_message = judge_message;
}

/// Motion JPEG leaves out the tables of T.81, K.3, which libjpeg's encoder has.
const JHUFF_TBL* usual_table(bool is_dc, int number) {
  static const auto tables = [] {
    jpeg_error_mgr errors{};
    report_by_throwing(errors);
    jpeg_compress_struct encoder{};
    encoder.err = &errors;
    jpeg_create_compress(&encoder);
    encoder.in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(&encoder);
    const std::array copies = {*encoder.ac_huff_tbl_ptrs[0], *encoder.ac_huff_tbl_ptrs[1],
                               *encoder.dc_huff_tbl_ptrs[0], *encoder.dc_huff_tbl_ptrs[1]};
    jpeg_destroy_compress(&encoder);
    return copies;
  }();
  return number < 2 ? &tables[(is_dc ? 2 : 0) + number] : nullptr;
}

HuffmanTable table_of(const jpeg_decompress_struct& info, bool is_dc, int number) {
  const JHUFF_TBL* table =
      number < NUM_HUFF_TBLS ? (is_dc ? info.dc_huff_tbl_ptrs : info.ac_huff_tbl_ptrs)[number] : nullptr;
  if (table == nullptr) table = usual_table(is_dc, number);
  expect(table != nullptr, "a scan names a Huffman table that is not defined");
  const Bytes counts = std::span(table->bits).subspan(1);
  return {counts, std::span(table->huffval).first(std::ranges::fold_left(counts, 0U, std::plus()))};
}

ColourSpace colour_space_of(const jpeg_decompress_struct& info) {
  constexpr std::array<std::pair<J_COLOR_SPACE, ColourSpace>, 5> kSpaces = {
      {{JCS_GRAYSCALE, ColourSpace::grey},
       {JCS_RGB, ColourSpace::rgb},
       {JCS_YCbCr, ColourSpace::ycbcr},
       {JCS_CMYK, ColourSpace::cmyk},
       {JCS_YCCK, ColourSpace::ycck}}};
  for (const auto& [theirs, ours] : kSpaces) {
    if (theirs == info.jpeg_color_space) return ours;
  }
  throw Error(Fault::unsupported, "no colour space of JPEG has ", info.num_components, " components");
}

/// What follows a signature in the first segment of a kind that has it.
std::optional<Bytes> find_signed(const jpeg_decompress_struct& info, int kind, std::string_view signature) {
  for (const jpeg_marker_struct* marker = info.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view content(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (marker->marker == kind && content.starts_with(signature))
      return Bytes(marker->data, content.size()).subspan(signature.size());
  }
  return std::nullopt;
}

/// The first after SOI whose marker is `wanted`. Bytes between segments are passed over.
MarkerSegment find_segment(ByteReader& in, bool (*wanted)(uint16_t)) {
  for (in.u16();;) {
    while (in.left() < 2 || in.rest()[0] != 0xFF || in.rest()[1] == 0xFF) in.u8();
    if (const MarkerSegment segment = next_segment(in); wanted(segment.marker)) return segment;
  }
}

/// Among the sixteen, those at 4, 8 and 12 start no frame.
bool starts_frame_header(uint16_t marker) {
  constexpr uint16_t kFirst = 0xFFC0;
  return (marker & ~15) == kFirst && (marker % 4 != 0 || marker == kFirst);
}

}  // namespace

bool starts_picture(Bytes data) {
  return data.size() >= 3 && data[0] == 0xFF && data[1] == 0xD8 && data[2] == 0xFF;
}

Extent measure(Bytes data) {
  ByteReader in(data, "the header");
  ByteReader frame = find_segment(in, starts_frame_header).reader();
  frame.u8();
  const size_t height = frame.u16();
  const size_t pixels = height * frame.u16();
  size_t blocks = 0;
  size_t most = 1;
  for (int count = frame.u8(); count > 0; --count) {
    const size_t factors = frame.take(3)[1];
    blocks += factors / 16 * (factors % 16);
    most = std::max(most, factors / 16 * (factors % 16));
  }
  return {height, pixels * blocks / most};
}

size_t find_second_picture(Bytes data) {
  constexpr uint16_t kStartOfScan = 0xFFDA;
  ByteReader in(data, "the header");
  find_segment(in, [](uint16_t marker) { return marker == kStartOfScan; });
  const void* found = memmem(in.rest().data(), in.left(), "\xFF\xD8\xFF", 3);
  return found != nullptr ? static_cast<const uint8_t*>(found) - data.data() : data.size();
}

/// libjpeg reads markers only as far as the first scan. For a later one it is shown the picture again,
/// without the scans before that.
struct Reader::Library : jpeg_source_mgr {
  jpeg_decompress_struct info{};
  jpeg_error_mgr errors{};
  jpeg_progress_mgr progress{};
  std::vector<Bytes> pieces;
  size_t next_piece = 0;

  explicit Library(Bytes input) : jpeg_source_mgr{}, pieces{input} {
    init_source = term_source = [](j_decompress_ptr) {};
    fill_input_buffer = take_piece;
    skip_input_data = skip;
    resync_to_restart = jpeg_resync_to_restart;
    progress.progress_monitor = [](j_common_ptr common) {
      kScans.check(reinterpret_cast<j_decompress_ptr>(common)->input_scan_number);
    };
    report_by_throwing(errors);
    info.err = &errors;
    jpeg_create_decompress(&info);
    info.src = this;
    info.progress = &progress;
  }

  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { jpeg_destroy_decompress(&info); }

  Bytes rest() const { return {next_input_byte, bytes_in_buffer}; }

  /// Some writers leave out EOI, so one is added. Only after Huffman codes can libjpeg tell that from a cut.
  jvirt_barray_ptr* read_scans() {
    static constexpr std::array<uint8_t, 2> kEndOfImage = {0xFF, 0xD9};
    if (!info.arith_code) pieces.emplace_back(kEndOfImage);
    try {
      return jpeg_read_coefficients(&info);
    } catch (const Error&) {
      expect(!ran_out(), "the picture is cut short");
      throw;
    }
  }

  bool ran_out() const { return next_piece > 1; }

  static boolean take_piece(j_decompress_ptr reading) {
    auto& self = *static_cast<Library*>(reading->src);
    for (self.bytes_in_buffer = 0; self.bytes_in_buffer == 0; ++self.next_piece) {
      expect(self.next_piece < self.pieces.size(), "the picture is cut short");
      self.next_input_byte = self.pieces[self.next_piece].data();
      self.bytes_in_buffer = self.pieces[self.next_piece].size();
    }
    return TRUE;
  }

  static void skip(j_decompress_ptr reading, long count) {
    jpeg_source_mgr& self = *reading->src;
    expect(std::cmp_less_equal(count, self.bytes_in_buffer), "the picture is cut short");
    self.next_input_byte += std::max(count, 0L);
    self.bytes_in_buffer -= std::max(count, 0L);
  }
};

Reader::Reader(Bytes input) : library_(std::make_unique<Library>(input)) {
  limits::kBytes.check(std::ssize(input));
  for (const int marker : {kApp1, kApp1 + 1, JPEG_COM}) jpeg_save_markers(&library_->info, marker, 0xFFFF);
  read_header();
  const jpeg_decompress_struct& info = library_->info;
  // A lossless scan has its predictor where others name their first coefficient.
  if (!info.progressive_mode && info.Ss != 0 && info.Se == 0)
    throw Error(Fault::unsupported, "it is in JPEG's lossless mode, which has no DCT");
}

Reader::~Reader() = default;

void Reader::read_header() {
  library_->next_piece = library_->bytes_in_buffer = 0;
  jpeg_read_header(&library_->info, TRUE);
  library_->errors.num_warnings = 0;  // Bytes between segments harm nothing.
}

SourceFormat Reader::format() const {
  const jpeg_decompress_struct& info = library_->info;
  SourceFormat format{{info.image_width, info.image_height}, colour_space_of(info), {}, true};
  for (const jpeg_component_info& component : std::span(info.comp_info, info.num_components)) {
    if (info.max_h_samp_factor % component.h_samp_factor != 0 ||
        info.max_v_samp_factor % component.v_samp_factor != 0)
      throw Error(Fault::unsupported, "a component is subsampled by a fraction, which JPEG 2000 cannot say");
    format.components.push_back(
        {{info.data_precision, false, info.max_h_samp_factor / component.h_samp_factor,
          info.max_v_samp_factor / component.v_samp_factor},
         component.component_index,
         {},
         0});
  }
  return format;
}

BoxInfo Reader::boxes() const {
  using namespace std::string_view_literals;
  jpeg_decompress_struct& info = library_->info;
  BoxInfo boxes = boxes_for(colour_space_of(info), info.data_precision);
  // So many YCbCr files are labelled sRGB that readers do not believe it of subsampled ones.
  if (boxes.colour_space == ColourSpace::rgb && info.max_h_samp_factor * info.max_v_samp_factor > 1)
    boxes.colorimetry = {.primaries = 1, .transfer = 13, .matrix = 0, .full_range = true};
  // This is how FFmpeg says that it kept the range of video.
  if (boxes.colour_space == ColourSpace::ycbcr && find_signed(info, JPEG_COM, "CS=ITU601"))
    boxes.colorimetry = {.primaries = 1, .transfer = 13, .matrix = 6, .full_range = false};
  JOCTET* profile = nullptr;
  if (unsigned size = 0; jpeg_read_icc_profile(&info, &profile, &size)) {
    const std::unique_ptr<JOCTET, void (*)(void*)> owned(profile, std::free);
    boxes.icc_profile.assign(profile, profile + size);
  }
  boxes.exif.assign_range(find_signed(info, kApp1, "Exif\0\0"sv).value_or(Bytes()));
  boxes.xmp.assign_range(find_signed(info, kApp1, "http://ns.adobe.com/xap/1.0/\0"sv).value_or(Bytes()));
  const double aspect = static_cast<double>(info.Y_density) / std::max<int>(info.X_density, 1);
  if (info.density_unit == 0 && info.X_density != 0 && aspect > 0.1 && aspect < 10)
    boxes.pixel_aspect = aspect;
  return boxes;
}

bool Reader::is_sequential_huffman() const {
  return !library_->info.progressive_mode && !library_->info.arith_code;
}

Scan Reader::scan() const {
  const jpeg_decompress_struct& info = library_->info;
  const bool interleaved = info.comps_in_scan > 1;
  const jpeg_component_info& first = *info.cur_comp_info[0];
  Scan scan{{},
            interleaved ? Size{ceil_div(info.image_width, 8 * info.max_h_samp_factor),
                               ceil_div(info.image_height, 8 * info.max_v_samp_factor)}
                        : Size{first.width_in_blocks, first.height_in_blocks},
            info.restart_interval,
            library_->rest()};
  for (const jpeg_component_info* component : std::span(info.cur_comp_info, info.comps_in_scan)) {
    const int number = component->quant_tbl_no;
    expect(number < NUM_QUANT_TBLS && info.quant_tbl_ptrs[number] != nullptr,
           "a component names a quantisation table that is not defined");
    scan.components.push_back(
        {component->component_index, interleaved ? component->h_samp_factor : 1,
         interleaved ? component->v_samp_factor : 1, table_of(info, true, component->dc_tbl_no),
         table_of(info, false, component->ac_tbl_no), info.quant_tbl_ptrs[number]->quantval});
  }
  return scan;
}

void Reader::next_scan(Bytes rest) {
  const size_t sos_bytes = 8 + 2 * library_->info.comps_in_scan;
  Bytes& last = library_->pieces.back();
  last = last.first(library_->next_input_byte - last.data() - sos_bytes);
  library_->pieces.push_back(rest);
  jpeg_abort_decompress(&library_->info);
  read_header();
}

Bytes Reader::read_coefficients(std::vector<BlockPlane>& planes) {
  jpeg_decompress_struct& info = library_->info;
  jvirt_barray_ptr* arrays = library_->read_scans();
  expect(!library_->ran_out() || !lacks_scans(), "the picture is cut short");
  for (const jpeg_component_info& component : std::span(info.comp_info, info.num_components)) {
    expect(component.quant_table != nullptr, "a component has no scan");
    BlockPlane& plane = planes.emplace_back(BlockPlane{{}, component.width_in_blocks});
    const size_t row_length = size_t{plane.columns} * kBlockSamples;
    plane.coefficients.resize(row_length * component.height_in_blocks);
    for (uint32_t y = 0; y < component.height_in_blocks; ++y) {
      const JBLOCK* row = *info.mem->access_virt_barray(reinterpret_cast<j_common_ptr>(&info),
                                                        arrays[component.component_index], y, 1, FALSE);
      for (uint32_t x = 0; x < plane.columns; ++x)
        std::ranges::transform(row[x], component.quant_table->quantval,
                               &plane.coefficients[y * row_length + x * kBlockSamples], std::multiplies());
    }
  }
  return library_->rest();
}

bool Reader::lacks_scans() const {
  const jpeg_decompress_struct& info = library_->info;
  return info.coef_bits != nullptr &&
         std::ranges::any_of(std::span(info.coef_bits, info.num_components) | std::views::join,
                             [](int bits_to_come) { return bits_to_come != 0; });
}

bool Reader::met_spare_bytes() const { return library_->errors.num_warnings > 0; }

}  // namespace cudaj2k::jpeg
