#include "cinema/sound_track.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace cudaj2k::cinema {
namespace {

/// In FFmpeg's numbering.
constexpr std::array kPositions = {GST_AUDIO_CHANNEL_POSITION_FRONT_LEFT,
                                   GST_AUDIO_CHANNEL_POSITION_FRONT_RIGHT,
                                   GST_AUDIO_CHANNEL_POSITION_FRONT_CENTER,
                                   GST_AUDIO_CHANNEL_POSITION_LFE1,
                                   GST_AUDIO_CHANNEL_POSITION_REAR_LEFT,
                                   GST_AUDIO_CHANNEL_POSITION_REAR_RIGHT,
                                   GST_AUDIO_CHANNEL_POSITION_FRONT_LEFT_OF_CENTER,
                                   GST_AUDIO_CHANNEL_POSITION_FRONT_RIGHT_OF_CENTER,
                                   GST_AUDIO_CHANNEL_POSITION_REAR_CENTER,
                                   GST_AUDIO_CHANNEL_POSITION_SIDE_LEFT,
                                   GST_AUDIO_CHANNEL_POSITION_SIDE_RIGHT,
                                   GST_AUDIO_CHANNEL_POSITION_TOP_CENTER,
                                   GST_AUDIO_CHANNEL_POSITION_TOP_FRONT_LEFT,
                                   GST_AUDIO_CHANNEL_POSITION_TOP_FRONT_CENTER,
                                   GST_AUDIO_CHANNEL_POSITION_TOP_FRONT_RIGHT,
                                   GST_AUDIO_CHANNEL_POSITION_TOP_REAR_LEFT,
                                   GST_AUDIO_CHANNEL_POSITION_TOP_REAR_CENTER,
                                   GST_AUDIO_CHANNEL_POSITION_TOP_REAR_RIGHT};

/// Cinemas wire unlabelled sound so, with the channels for access and motion seats after these.
constexpr std::array kUsualChannels = {AV_CHAN_FRONT_LEFT,    AV_CHAN_FRONT_RIGHT, AV_CHAN_FRONT_CENTER,
                                       AV_CHAN_LOW_FREQUENCY, AV_CHAN_SIDE_LEFT,   AV_CHAN_SIDE_RIGHT};

/// Lt and Rt, side surrounds and top surrounds. By name, as only newer versions of FFmpeg tell some apart.
constexpr std::array<std::pair<const char*, AVChannel>, 6> kAliases = {{{"DL", AV_CHAN_FRONT_LEFT},
                                                                        {"DR", AV_CHAN_FRONT_RIGHT},
                                                                        {"SSL", AV_CHAN_SIDE_LEFT},
                                                                        {"SSR", AV_CHAN_SIDE_RIGHT},
                                                                        {"TTL", AV_CHAN_TOP_BACK_LEFT},
                                                                        {"TTR", AV_CHAN_TOP_BACK_RIGHT}}};

AVChannel channel_at(const AVChannelLayout& layout, int index) {
  if (layout.order == AV_CHANNEL_ORDER_UNSPEC)
    return index < std::ssize(kUsualChannels) ? kUsualChannels[index] : AV_CHAN_NONE;
  const AVChannel channel = av_channel_layout_channel_from_index(&layout, index);
  for (const auto& [name, usual] : kAliases) {
    if (channel != AV_CHAN_NONE && channel == av_channel_from_string(name)) return usual;
  }
  return channel;
}

/// The first channel that each loudspeaker has. FFmpeg calls narration a second centre.
std::map<GstAudioChannelPosition, int> loudspeakers_of(const AVChannelLayout& layout) {
  std::map<GstAudioChannelPosition, int> channels;
  for (int i = 0; i < layout.nb_channels; ++i) {
    if (const auto channel = static_cast<size_t>(channel_at(layout, i)); channel < kPositions.size())
      channels.emplace(kPositions[channel], i);
  }
  return channels;
}

}  // namespace

SoundTrack::SoundTrack(MxfReader reader, bool all_channels)
    : reader_(std::move(reader)), length_(reader_.stream().duration) {
  const AVCodecParameters& sound = *reader_.stream().codecpar;
  reader_.require(sound.codec_id == AV_CODEC_ID_PCM_S24LE || sound.codec_id == AV_CODEC_ID_PCM_S16LE,
                  "holds ", avcodec_get_name(sound.codec_id), ", not PCM of 24 or 16 bits");
  reader_.require(
      sound.sample_rate > 0 && sound.ch_layout.nb_channels >= 1 && sound.ch_layout.nb_channels <= 64,
      "must have a sample rate, and 1 to 64 channels");
  choose_channels(all_channels);
  stored_bytes_ = sound.ch_layout.nb_channels * GST_AUDIO_INFO_BPS(&info_);
  measure();
}

/// At 29.97 frames a second, it takes five packets to make a whole number of samples. mxfmux claims more of
/// them than it writes.
void SoundTrack::measure() {
  constexpr int kCyclePackets = 5;
  for (int i = 0; i < kCyclePackets && load_next(); ++i) cycle_ += samples_in_packet();
  reader_.require(cycle_ > 0, "is cut short");
  go_before(std::max<int64_t>(length_ - cycle_, 0));
  while (load_next() && packet_start_ < length_) continue;
  reader_.require(packet_start_ > length_ - cycle_, "is cut short before sample ", packet_start_);
  length_ = std::min(length_, packet_start_);
}

void SoundTrack::choose_channels(bool all_channels) {
  const AVCodecParameters& sound = *reader_.stream().codecpar;
  const int stored = sound.ch_layout.nb_channels;
  std::vector<GstAudioChannelPosition> positions;
  for (const auto& [position, channel] : loudspeakers_of(sound.ch_layout)) {
    positions.push_back(position);
    picks_.push_back(channel);
  }
  if (positions.empty() || (all_channels && std::ssize(positions) < stored)) {
    positions.assign(stored, GST_AUDIO_CHANNEL_POSITION_NONE);
    picks_.clear();
  }
  if (positions.size() == 1) positions[0] = GST_AUDIO_CHANNEL_POSITION_MONO;
  if (std::ssize(picks_) == stored && std::ranges::is_sorted(picks_)) picks_.clear();
  gst_audio_info_set_format(
      &info_, sound.codec_id == AV_CODEC_ID_PCM_S24LE ? GST_AUDIO_FORMAT_S24LE : GST_AUDIO_FORMAT_S16LE,
      sound.sample_rate, static_cast<int>(positions.size()), positions.data());
}

int64_t SoundTrack::samples_in_packet() const {
  return packet_ ? static_cast<int64_t>(gst_buffer_get_size(packet_.get())) / stored_bytes_ : 0;
}

/// False at the end.
bool SoundTrack::load_next() {
  Packet packet = reader_.next();
  const int64_t last = samples_in_packet();
  packet_start_ = packet.time.value_or(packet_start_ + last);
  packet_ = std::move(packet.buffer);
  // Encrypted packets are counted, so none may go missing or be cut up by damage.
  const int64_t stride = packet.position - std::exchange(packet_position_, packet.position);
  constexpr int kMostWrappingBytes = 256;
  const bool is_next = stride < 2 * last * stored_bytes_ + kMostWrappingBytes;
  const bool is_whole = samples_in_packet() + 1 >= last || packet_start_ + last > length_;
  const bool follows_on = last == 0 || (is_next && is_whole);
  reader_.require(!packet_ || !reader_.is_encrypted() || follows_on, "is damaged at sample ", packet_start_);
  return packet_ != nullptr;
}

void SoundTrack::go_before(int64_t sample) {
  packet_start_ = sample / cycle_ * cycle_;
  packet_.reset();
  reader_.seek(packet_start_);
}

void SoundTrack::find(int64_t sample) {
  if (sample < packet_start_ || sample > packet_start_ + samples_in_packet()) go_before(sample);
  while (sample >= packet_start_ + samples_in_packet())
    reader_.require(load_next(), "is cut short before sample ", sample);
  reader_.require(sample >= packet_start_, "is damaged at sample ", sample);
}

Ref<GstBuffer> SoundTrack::read(int64_t first, int64_t count) {
  find(first);
  count = std::min(count, packet_start_ + samples_in_packet() - first);
  const size_t offset = (first - packet_start_) * stored_bytes_;
  if (picks_.empty())
    return Ref<GstBuffer>(
        gst_buffer_copy_region(packet_.get(), GST_BUFFER_COPY_MEMORY, offset, count * stored_bytes_));
  Ref<GstBuffer> picked(gst_buffer_new_allocate(nullptr, count * info_.bpf, nullptr));
  const Mapping from(packet_.get(), GST_MAP_READ);
  const Mapping to(picked.get(), GST_MAP_WRITE);
  const size_t bytes = GST_AUDIO_INFO_BPS(&info_);
  uint8_t* next = to.data();
  for (int64_t i = 0; i < count; ++i) {
    for (const int channel : picks_)
      next = std::copy_n(from.data() + offset + i * stored_bytes_ + channel * bytes, bytes, next);
  }
  return picked;
}

}  // namespace cudaj2k::cinema
