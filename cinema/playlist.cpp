#include "cinema/playlist.h"

#include <algorithm>

#include "cinema/uuid.h"

namespace cudaj2k::cinema {
namespace {

int64_t number_from(const std::string& text, std::string_view name, int64_t least, int64_t most) {
  gint64 number = 0;
  require(g_ascii_string_to_signed(text.c_str(), 10, least, most, &number, nullptr), name, " is \"", text,
          "\", which is not a whole number from ", least, " to ", most);
  return number;
}

/// Without `otherwise`, it has to be there.
int64_t number_in(pugi::xml_node parent, std::string_view name, std::optional<int64_t> otherwise = {}) {
  constexpr int64_t kMost = int64_t{1} << 40;
  return otherwise && !child(parent, name) ? *otherwise : number_from(text_of(parent, name), name, 0, kMost);
}

Fraction edit_rate(pugi::xml_node parent) {
  std::istringstream words(text_of(parent, "EditRate"));
  const auto next = [&] {
    std::string word;
    words >> word;
    return static_cast<int>(number_from(word, "a part of EditRate", 1, 1 << 24));
  };
  return {next(), next()};
}

Resource read_resource(pugi::xml_node node, const char* asset, const char* duration, Fraction rate) {
  Resource resource{{plain_uuid(text_of(node, asset)), number_in(node, "EntryPoint", 0)}, {}, rate};
  resource.length = child(node, duration) ? number_in(node, duration)
                                          : number_in(node, "IntrinsicDuration") - resource.main.entry;
  require(resource.length >= 0, "the EntryPoint of ", resource.main.asset, " lies after its end");
  return resource;
}

/// These describe the composition, and are nothing to play.
bool is_description(std::string_view name) {
  return name.contains("Marker") || name == "CompositionMetadataAsset";
}

Playlist read_dcp(pugi::xml_node root) {
  Playlist playlist;
  for (const pugi::xml_node node : members(root, "ReelList")) {
    Reel& reel = playlist.reels.emplace_back();
    for (const pugi::xml_node asset : members(node, "AssetList")) {
      const std::string_view name = name_of(asset);
      if (name == "MainPicture" || name == "MainStereoscopicPicture" || name == "MainSound") {
        (name == "MainSound" ? reel.sound : reel.picture)
            .push_back(read_resource(asset, "Id", "Duration", edit_rate(asset)));
      } else if (!is_description(name)) {
        playlist.unplayed.emplace(name);
      }
    }
  }
  return playlist;
}

std::vector<Resource> read_sequence(pugi::xml_node sequence, Fraction usual_rate) {
  std::vector<Resource> resources;
  for (const pugi::xml_node node : members(sequence, "ResourceList")) {
    Resource& resource = resources.emplace_back(read_resource(
        node, "TrackFileId", "SourceDuration", child(node, "EditRate") ? edit_rate(node) : usual_rate));
    resource.repeats = number_in(node, "RepeatCount", 1);
    if (!child(node, "LeftEye")) continue;
    const auto eye = [&, entry = resource.main.entry](const char* name) -> Resource::Source {
      return {plain_uuid(text_of(child(node, name), "TrackFileId")),
              entry + number_in(child(node, name), "EntryPoint", 0)};
    };
    resource.main = eye("LeftEye");
    resource.right_eye = eye("RightEye");
  }
  return resources;
}

Playlist read_imf(pugi::xml_node root, int sound_track) {
  Playlist playlist;
  std::vector<std::string> sound_tracks;
  for (const pugi::xml_node segment : members(root, "SegmentList")) {
    Reel& reel = playlist.reels.emplace_back();
    for (const pugi::xml_node sequence : members(segment, "SequenceList")) {
      const std::string_view name = name_of(sequence);
      if (name == "MainImageSequence") {
        reel.picture = read_sequence(sequence, edit_rate(root));
      } else if (name == "MainAudioSequence") {
        const std::string id = plain_uuid(text_of(sequence, "TrackId"));
        const auto number = std::ranges::find(sound_tracks, id) - sound_tracks.begin();
        if (number == std::ssize(sound_tracks)) sound_tracks.push_back(id);
        if (number == sound_track) reel.sound = read_sequence(sequence, edit_rate(root));
        if (number != sound_track) playlist.unplayed.insert("sound-track " + std::to_string(number));
      } else if (!is_description(name)) {
        playlist.unplayed.emplace(name);
      }
    }
  }
  return playlist;
}

}  // namespace

bool is_playlist(pugi::xml_node root) { return name_of(root) == "CompositionPlaylist"; }

std::string title_of(pugi::xml_node root) {
  g_autofree char* title =
      g_utf8_make_valid((text_of(root, "ContentTitleText") + text_of(root, "ContentTitle")).c_str(), -1);
  return title;
}

Playlist read_playlist(pugi::xml_node root, int sound_track) {
  const bool is_imf = child(root, "SegmentList");
  Playlist playlist = is_imf ? read_imf(root, sound_track) : read_dcp(root);
  const bool has_sound =
      std::ranges::any_of(playlist.reels, [](const Reel& reel) { return !reel.sound.empty(); });
  require(sound_track == 0 || (is_imf && has_sound), "it has no sound-track ", sound_track);
  return playlist;
}

}  // namespace cudaj2k::cinema
