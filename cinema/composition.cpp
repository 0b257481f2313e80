#include "cinema/composition.h"

#include "cinema/playlist.h"
#include "cinema/uuid.h"

namespace cudaj2k::cinema {
namespace {

void check_length(const Cue& cue, int64_t wanted, int64_t length) {
  require(cue.entry + wanted <= length, cue.file.string(), " is too short: it has ", length,
          " frames or samples, and the playlist takes ", wanted, " from ", cue.entry, " on");
}

}  // namespace

bool Choices::names_a_track() const {
  require(!location.empty(), "no location is set");
  require(fs::is_directory(location) || fs::is_regular_file(location), "there is no file or folder ",
          location);
  return !fs::is_directory(location) && !looks_like_xml(location);
}

Package Choices::package() const {
  std::vector<fs::path> others;
  std::istringstream folders(search_path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!folder.empty()) others.emplace_back(folder);
  }
  return {location, others};
}

Composition::Composition(const Choices& choices)
    : Composition(choices, Keys(choices.key, choices.key_file), choices.names_a_track()) {}

Composition::Composition(const Choices& choices, const Keys& keys, bool is_one_track)
    : picture_tracks(keys, 0, [](MxfReader reader) { return PictureTrack(std::move(reader)); }),
      sound_tracks(
          keys, is_one_track ? choices.sound_track : 0,
          [all = choices.all_channels](MxfReader reader) { return SoundTrack(std::move(reader), all); }) {
  if (is_one_track) {
    add_track_file(choices.location, choices.sound_track);
  } else {
    const Package package = choices.package();
    add_playlist(package, choose_playlist(package, choices.playlist), choices.sound_track);
  }
  require(picture.length() + sound.length() > 0, choices.location, " has neither picture nor sound");
  choose_range(choices);
}

void Composition::add_track_file(const fs::path& file, int sound_track) {
  const MxfReader* reader = nullptr;
  if (const PictureTrack* track = picture_tracks.find(file)) {
    picture.rate = track->rate();
    picture.add({{file}, {}, track->length()}, 1);
    reader = &track->reader();
  }
  if (sound_tracks.find(file) != nullptr) {
    const SoundTrack& track = open_sound(file);
    sound.add({{file}, {}, track.length()}, 1);
    reader = &track.reader();
  }
  require(sound_track == 0 || sound.length() > 0, file.string(), " has no sound-track ", sound_track);
  if (reader == nullptr) return;
  std::set<std::string> unplayed;
  for (int i = 0; i < reader->count_streams(AVMEDIA_TYPE_AUDIO); ++i) {
    if (i != sound_track) unplayed.insert("sound-track " + std::to_string(i));
  }
  if (reader->count_streams(AVMEDIA_TYPE_VIDEO) > 1) unplayed.emplace("further pictures");
  if (reader->count_streams(AVMEDIA_TYPE_DATA) + reader->count_streams(AVMEDIA_TYPE_SUBTITLE) > 0)
    unplayed.emplace("data");
  name_unplayed(unplayed);
}

void Composition::name_unplayed(const std::set<std::string>& tracks) {
  std::string names;
  for (const std::string& name : tracks) names += (names.empty() ? "" : ", ") + name;
  if (!names.empty()) warnings.push_back("These tracks are not played: " + names);
}

PlaylistEntry Composition::choose_playlist(const Package& package, const std::string& wanted) {
  std::vector<PlaylistEntry> entries = package.playlists();
  std::string list;
  for (const PlaylistEntry& entry : entries) list += "\n  " + entry.id + "  " + entry.title;
  if (wanted.empty() && entries.size() > 1)
    warnings.push_back("Playing the first of these playlists; the playlist property chooses another:" + list);
  if (wanted.empty()) return entries[0];
  std::erase_if(entries, [&](const PlaylistEntry& entry) {
    return entry.id != plain_uuid(wanted) && entry.title != wanted && entry.file.filename() != wanted;
  });
  require(entries.size() == 1, "playlist \"", wanted, "\" names ", entries.empty() ? "none" : "several",
          " of these:", list);
  return entries[0];
}

/// Each reel's sound starts with its picture, whatever the reels before it were rounded to, lacked or had
/// over.
void Composition::add_playlist(const Package& package, const PlaylistEntry& entry, int sound_track) try {
  const Playlist playlist = read_playlist(load_xml(entry.file).document_element(), sound_track);
  title = entry.title;
  name_unplayed(playlist.unplayed);

  const auto with_sound =
      std::ranges::find_if(playlist.reels, [](const Reel& reel) { return !reel.sound.empty(); });
  if (with_sound != playlist.reels.end()) open_sound(package.file_of(with_sound->sound[0].main.asset));
  for (const Reel& reel : playlist.reels) {
    require(reel.picture.empty() == playlist.reels[0].picture.empty(),
            "only some of its reels have a picture");
    for (const Resource& resource : reel.picture) add_picture(package, resource);
    if (with_sound == playlist.reels.end()) continue;
    const int64_t end =
        reel.picture.empty() ? INT64_MAX : rescaled(picture.length(), picture.rate, sound.rate);
    for (const Resource& resource : reel.sound) add_sound(package, resource, end);
    if (!reel.picture.empty()) sound.add({{}, {}, end - sound.length()}, 1);  // Silence.
  }
} catch (const Error& error) {
  throw Error(error.fault(), "in ", entry.file.filename().string(), ", ", error.what());
}

void Composition::add_picture(const Package& package, const Resource& resource) {
  if (picture.length() == 0) picture.rate = resource.rate;
  require(resource.rate.value() == picture.rate.value(), "the picture changes its EditRate");
  const auto cue_for = [&](const Resource::Source& source) {
    Cue cue{package.file_of(source.asset), source.entry};
    check_length(cue, resource.length, picture_tracks[cue.file].length());
    return cue;
  };
  picture.add(
      {cue_for(resource.main), resource.right_eye ? cue_for(*resource.right_eye) : Cue(), resource.length},
      resource.repeats);
}

void Composition::add_sound(const Package& package, const Resource& resource, int64_t limit) {
  const Cue cue{package.file_of(resource.main.asset),
                rescaled(resource.main.entry, resource.rate, sound.rate)};
  const int64_t length =
      rescaled(resource.main.entry + resource.length, resource.rate, sound.rate) - cue.entry;
  check_length(cue, length, open_sound(cue.file).length());
  sound.add({cue, {}, length}, resource.repeats, limit);
}

SoundTrack& Composition::open_sound(const fs::path& file) {
  SoundTrack& track = sound_tracks[file];
  if (first_sound.rate == 0) {
    first_sound = track.info();
    sound.rate = {first_sound.rate, 1};
    if (track.channels_left_out() > 0)
      warnings.push_back(std::to_string(track.channels_left_out()) +
                         " sound channels are not played, as no label gives them a loudspeaker; all-channels "
                         "gives them too");
  }
  require(track.info().rate == first_sound.rate, file.string(),
          " has another sample rate than the sound before it");
  return track;
}

void Composition::choose_range(const Choices& choices) {
  const Timeline& leader = picture.length() > 0 ? picture : sound;
  const int units = picture.length() > 0 ? picture_tracks[picture.at(0).main.file].units_in_a_frame() : 1;
  gst_util_fraction_multiply(leader.rate.numerator, leader.rate.denominator, 1, units, &frame_rate.numerator,
                             &frame_rate.denominator);
  const int64_t frames = ceil_div(leader.length(), units);
  require(choices.first_frame < frames, "first-frame is ", choices.first_frame, ", but there are only ",
          frames, " frames");
  first_frame = choices.first_frame;
  frame_count = std::min(frames - first_frame, choices.frame_count > 0 ? choices.frame_count : frames);
}

}  // namespace cudaj2k::cinema
