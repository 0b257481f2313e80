#include "cinema/mxf_reader.h"

extern "C" {
#include <libavutil/aes.h>
}

#include <algorithm>
#include <array>
#include <fstream>
#include <span>
#include <utility>

namespace cudaj2k::cinema {
namespace {

/// libavformat grumbles about every DCP. Its log belongs to the application, so only our own messages are
/// turned down, through a field that a reader of packets has no use for.
AVFormatContext* new_quiet_context() {
  static const AVClass quiet = [] {
    AVClass own = *avformat_get_class();
    own.log_level_offset_offset = offsetof(AVFormatContext, fps_probe_size);
    return own;
  }();
  AVFormatContext* context = avformat_alloc_context();
  if (context == nullptr) throw std::bad_alloc();
  context->av_class = &quiet;
  context->fps_probe_size = AV_LOG_VERBOSE;
  return context;
}

std::string describe(int error) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  return av_make_error_string(text.data(), text.size(), error);
}

void free_packet(gpointer owned) {
  auto* packet = static_cast<AVPacket*>(owned);
  av_packet_free(&packet);
}

}  // namespace

MxfReader::MxfReader(std::filesystem::path file, AVMediaType type, int number, const Keys& keys)
    : file_(std::move(file)), header_(MxfHeader::of(file_)) {
  const std::optional<std::string> key = is_encrypted() ? keys.find(header_.key_id) : std::nullopt;
  require(key || !is_encrypted(), "is encrypted, and no key was given for key id ", header_.key_id);
  key_checked_ = !key;
  open(key);
  for (AVStream* stream : std::span(context_->streams, context_->nb_streams)) {
    if (stream->codecpar->codec_type == type && number-- == 0) stream_ = stream;
    if (stream != stream_) stream->discard = AVDISCARD_ALL;
  }
  require(stream_ == nullptr || stream_->duration > 0,
          "is empty, or was cut short before its length was written");
}

void MxfReader::open(const std::optional<std::string>& key) {
  AVFormatContext* context = new_quiet_context();
  context->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
  AVDictionary* options = nullptr;
  av_dict_set(&options, "protocol_whitelist", "file", 0);
  if (key) av_dict_set(&options, "cryptokey", key->c_str(), 0);
  const int result = avformat_open_input(&context, ("file:" + file_.string()).c_str(),
                                         av_find_input_format("mxf"), &options);
  av_dict_free(&options);
  context_.reset(context);
  require(result >= 0, "is no MXF file, or is cut short: ", describe(result));
}

int MxfReader::count_streams(AVMediaType type) const {
  return static_cast<int>(
      std::ranges::count(std::span(context_->streams, context_->nb_streams), type,
                         [](const AVStream* stream) { return stream->codecpar->codec_type; }));
}

Packet MxfReader::next() {
  std::unique_ptr<AVPacket, void (*)(void*)> packet(av_packet_alloc(), free_packet);
  if (!packet) throw std::bad_alloc();
  int result = 0;
  while ((result = av_read_frame(context_.get(), packet.get())) >= 0 &&
         (packet->stream_index != stream_->index || packet->size == 0))
    av_packet_unref(packet.get());
  if (result == AVERROR_EOF) return {};
  if (result < 0) require(false, "cannot be read: ", describe(result));
  require((packet->flags & AV_PKT_FLAG_CORRUPT) == 0, "is cut short");
  Packet read{nullptr, packet->pos,
              !is_encrypted() && packet->pts != AV_NOPTS_VALUE ? std::optional(packet->pts) : std::nullopt};
  if (!std::exchange(key_checked_, true)) check_key(read);
  AVPacket* owned = packet.release();
  read.buffer.reset(
      gst_buffer_new_wrapped_full({}, owned->data, owned->size, 0, owned->size, owned, free_packet));
  return read;
}

/// With a wrong key libavformat gives noise, and sound has no marker to tell that by. But the bytes of each
/// packet follow its IV and a known block (SMPTE ST 429-6).
void MxfReader::check_key(const Packet& packet) const {
  constexpr std::string_view kCheckValue = "CHUKCHUKCHUKCHUK";
  std::array<uint8_t, 2 * kCheckValue.size()> blocks{};
  std::ifstream(file_, std::ios::binary)
      .seekg(packet.position - std::ssize(blocks))
      .read(reinterpret_cast<char*>(blocks.data()), blocks.size());
  uint8_t* check = &blocks[kCheckValue.size()];
  const std::unique_ptr<AVAES, void (*)(void*)> aes(av_aes_alloc(), av_free);
  if (!aes) throw std::bad_alloc();
  av_aes_init(aes.get(), context_->key, 128, 1);
  av_aes_crypt(aes.get(), check, check, 1, blocks.data(), 1);
  require(std::equal(kCheckValue.begin(), kCheckValue.end(), check),
          "does not open with the key that was given for key id ", header_.key_id);
}

int64_t MxfReader::seek(int64_t time) {
  // Without an index libavformat would guess from the bit rate.
  context_->bit_rate = 0;
  require(av_seek_frame(context_.get(), stream_->index, time, AVSEEK_FLAG_BACKWARD | AVSEEK_FLAG_ANY) >= 0,
          "is cut short, or has no index");
  return avio_tell(context_->pb);
}

}  // namespace cudaj2k::cinema
