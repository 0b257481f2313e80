#include "cinema/package.h"

#include <algorithm>
#include <fstream>

#include "cinema/playlist.h"
#include "cinema/uuid.h"

namespace cudaj2k::cinema {
namespace {

std::vector<fs::path> with_own_folder(const fs::path& location, std::vector<fs::path> others) {
  others.insert(others.begin(), fs::is_directory(location) ? location : fs::absolute(location).parent_path());
  return others;
}

PlaylistEntry entry_for(pugi::xml_node root, const fs::path& file) {
  return {plain_uuid(text_of(root, "Id")), title_of(root), file};
}

}  // namespace

bool looks_like_xml(const fs::path& file) {
  std::ifstream bytes(file, std::ios::binary);
  constexpr std::string_view kMarksAndSpace("\xEF\xBB\xBF\xFE\xFF\0 \t\r\n", 10);
  char c = 0;
  for (int i = 0; i < 1024 && bytes.get(c) && kMarksAndSpace.contains(c);) ++i;
  return c == '<';
}

Package::Package(const fs::path& location, const std::vector<fs::path>& others)
    : folders_(with_own_folder(location, others)) {
  if (!fs::is_directory(location)) {
    const pugi::xml_document document = load_xml(location);
    const pugi::xml_node root = document.document_element();
    require(is_playlist(root) || name_of(root) == "AssetMap", location.string(),
            " is no playlist or asset map, but ", name_of(root));
    if (is_playlist(root)) named_ = entry_for(root, location);
  }
  for (const fs::path& folder : folders_.all()) read_asset_map(folder);
  require(named_ || !own_assets_.empty(), folders_.all()[0].string(),
          " has no ASSETMAP that lists anything, so it is no package");
}

void Package::read_asset_map(const fs::path& folder) {
  std::optional<fs::path> file = folders_.resolve(folder, "ASSETMAP.xml");
  if (!file) file = folders_.resolve(folder, "ASSETMAP");
  if (!file) return;
  const pugi::xml_document document = load_xml(*file);
  for (const pugi::xml_node node : members(document.document_element(), "AssetList")) {
    const Asset asset{folder, text_of(child(child(node, "ChunkList"), "Chunk"), "Path")};
    assets_.emplace(plain_uuid(text_of(node, "Id")), asset);
    if (folder == folders_.all()[0]) own_assets_.push_back(asset);
  }
}

/// Only a file's content says that it is a playlist. What is wrong with other assets matters once they are
/// needed.
std::vector<PlaylistEntry> Package::playlists() const {
  if (named_) return {*named_};
  std::vector<PlaylistEntry> entries;
  std::string troubles;
  for (const Asset& asset : own_assets_) {
    try {
      const std::optional<fs::path> file = folders_.resolve(asset.base, asset.reference);
      if (!file) throw Error(Fault::request, asset.reference, " is missing");
      if (!looks_like_xml(*file) || std::ranges::count(entries, *file, &PlaylistEntry::file) != 0) continue;
      const pugi::xml_document document = load_xml(*file);
      if (is_playlist(document.document_element()))
        entries.push_back(entry_for(document.document_element(), *file));
    } catch (const Error& error) {
      if (troubles.size() < 1000) (troubles += "; ") += error.what();
    }
  }
  require(!entries.empty(), folders_.all()[0].string(), " has no composition playlist", troubles);
  return entries;
}

fs::path Package::file_of(const std::string& asset) const {
  const auto [first, last] = assets_.equal_range(asset);
  require(first != last, "asset ", asset,
          " is in no ASSETMAP; if it belongs to another package, name that in search-path");
  for (auto at = first; at != last; ++at) {
    if (const std::optional<fs::path> file = folders_.resolve(at->second.base, at->second.reference))
      return *file;
  }
  throw Error(Fault::request, "asset ", asset, " is missing: there is no ", first->second.reference, " in ",
              first->second.base.string());
}

}  // namespace cudaj2k::cinema
