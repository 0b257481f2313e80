// How cinemasrc finds a package's playlists, files and keys, and other people's packages.
#include "tests/cinema/packages.h"
#include "tests/elements/recipes.h"
#include "tests/support/edits.h"

namespace cudaj2k::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Package : public testing::Test {
 protected:
  std::string outcome(const std::string& properties = "") const {
    const Played played = Player(package_.path(), properties).play();
    return played.frames() + played.complaints;
  }

  static std::string text_of(const fs::path& file) {
    const Data bytes = read_file(file);
    return {bytes.begin(), bytes.end()};
  }

  PackageFolder package_{"Ça va 100%"};
  const fs::path track_ = package_.add_picture(1);
  const fs::path playlist_ = package_.add_playlist(8, reels({asset("MainPicture", 1, 3, 1)}));
};

TEST_F(Package, ListsItsPlaylistsAndPlaysTheOneChosen) {
  package_.add_playlist(9, reels({asset("MainPicture", 1, 5, 1)}));
  EXPECT_THAT(outcome(), AllOf(testing::StartsWith("1:3:0warning"), HasSubstr("000000000009  Film9")));
  for (const std::string& name : {std::string("Film9"), std::string("cpl9.xml"), PackageFolder::id_of(9)})
    EXPECT_EQ(outcome("playlist=" + name), "1:5:0");
  EXPECT_THAT(outcome("playlist=Film7"), AllOf(HasSubstr("names none"), HasSubstr("Film8")));
  const Player player(package_.path() / "ASSETMAP.xml");
  g_auto(GValue) list = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(player.source()), "playlists", &list);
  ASSERT_EQ(gst_value_array_get_size(&list), 2);
  EXPECT_STREQ(
      gst_structure_get_string(gst_value_get_structure(gst_value_array_get_value(&list, 1)), "title"),
      "Film9");
}

TEST_F(Package, ThatIsSupplementalFindsAssetsInOthers) {
  PackageFolder version("version");
  version.add_picture(2);
  version.add_playlist(9, reels({asset("MainPicture", 2, 0, 1), asset("MainPicture", 1, 0, 1)}));
  EXPECT_THAT(Player(version.path()).play().complaints,
              AllOf(HasSubstr("000000000001 is in no"), HasSubstr("search-path")));
  EXPECT_EQ(Player(version.path(), "search-path=\"" + package_.path().string() + '"').play().frames(),
            "2:0:0 1:0:0");
}

TEST_F(Package, AsPeopleHandItOverPlaysTheSame) {
  fs::create_directory(package_.path() / "REEL 1");
  fs::rename(track_, package_.path() / "REEL 1/E\xCC\x81T%E.MXF");
  for (const std::string& reference :
       {std::string("reel 1/ét%e.mxf"), std::string("file:///Reel%201/%C3%A9t%25e.mxf"),
        std::string(".\\reel 1\\ét%e.mxf"), "file://" + (package_.path() / "reel 1/ét%e.mxf").string()}) {
    package_.list_as(1, reference);
    EXPECT_EQ(outcome(), "1:3:0") << reference;
  }
  fs::rename(package_.path() / "ASSETMAP.xml", package_.path() / "assetmap");
  std::string text;
  for (const char c : text_of(playlist_))
    text += text.ends_with('<') && c != '/' ? std::string("c:") + c : c == '/' ? "/c:" : std::string(1, c);
  text.replace(text.rfind("urn:uuid:abcdef"), 15, "\n URN:UUID:ABCDEF");
  write_text(playlist_, "\xEF\xBB\xBF" + text);
  EXPECT_EQ(outcome(), "1:3:0");
  std::string wide = "\xFF\xFE";
  for (const char c : text) wide += {c, 0};
  write_text(playlist_, wide);
  EXPECT_EQ(outcome(), "1:3:0");
}

TEST_F(Package, NamesWhatIsMissingCutOrWrong) {
  const std::string text = text_of(playlist_);
  for (const auto& [lists, cause] : std::vector<std::pair<std::string, std::string>>{
           {reels({asset("MainPicture", 1, 3, 10)}), "1.mxf is too short"},
           {reels({asset("MainPicture", 1, -1, 1)}), "EntryPoint is \"-1\""},
           {reels({asset("MainPicture", 1, 0, 1, "24 0")}), "EditRate"},
           {reels({asset("MainSound", 1, 0, 1)}), "holds no audio"},
           {reels({asset("MainPicture", 8, 0, 1)}), "cpl8.xml is no MXF file"},
           {"", "neither picture nor sound"},
           {"<", "cpl8.xml is not XML"}}) {
    package_.add_playlist(8, lists);
    EXPECT_THAT(outcome(), AllOf(testing::StartsWith("error"), HasSubstr(cause)));
  }
  write_text(playlist_, text);
  for (const uintmax_t size :
       {fs::file_size(track_) - 600, fs::file_size(track_) / 2, uintmax_t{300}, uintmax_t{0}}) {
    fs::resize_file(track_, size);
    EXPECT_THAT(outcome(), AllOf(HasSubstr("1.mxf is"), HasSubstr("cut short"))) << size;
  }
  fs::remove(track_);
  EXPECT_THAT(outcome(), HasSubstr("there is no 1.mxf"));
}

TEST_F(Package, ReachesNothingOutsideItsFolders) {
  const fs::path outside = PackageFolder("outside").add_picture(1);
  fs::create_symlink(outside, package_.path() / "link.mxf");
  for (const std::string& reference :
       {std::string("../outside/1.mxf"), std::string("%2E%2E/outside/1.mxf"), std::string("link.mxf"),
        outside.string(), "file://" + outside.string(), "concat:" + outside.string()}) {
    package_.list_as(1, reference);
    EXPECT_THAT(outcome(), testing::StartsWith("error")) << reference;
  }
  package_.list_as(1, "link.mxf");
  EXPECT_EQ(outcome("search-path=" + outside.parent_path().string()), "1:3:0");

  write_text(temporary("name"), "1.mxf");
  package_.list_as(1, "&name;");
  const fs::path map = package_.path() / "ASSETMAP.xml";
  write_text(map, "<!DOCTYPE AssetMap [<!ENTITY name SYSTEM \"" + temporary("name").string() + "\">]>" +
                      text_of(map));
  EXPECT_THAT(outcome(), HasSubstr("there is no &name;"));
}

TEST_F(Package, ThatIsEncryptedNamesTheKeyIdButNeverAKey) {
  const std::string other = "ffeeddccbbaa99887766554433221100";
  package_.add_picture(1, {"--key", kKey});
  package_.add_sound(2, {"--key", other});
  package_.add_playlist(8, reels({asset("MainPicture", 1, 3, 1) + asset("MainSound", 2, 5, 1)}));
  const std::string id = "11111111-2222-3333-4444-55555555000";
  const auto secret = AllOf(Not(HasSubstr("00112233")), Not(HasSubstr("ffeeddcc")));
  EXPECT_THAT(outcome(), HasSubstr("no key was given for key id " + id));
  EXPECT_THAT(outcome("key=" + other), AllOf(HasSubstr("given for key id " + id + '1'), secret));
  EXPECT_THAT(outcome(std::string("key=") + kKey), AllOf(HasSubstr("given for key id " + id + '2'), secret));
  EXPECT_THAT(outcome("key=00112233"), AllOf(HasSubstr("32 hexadecimal"), secret));

  const std::string file = "key-file=" + temporary("keys").string();
  write_text(temporary("keys"), "\xEF\xBB\xBF# Film\r\n\r\nurn:uuid:" + id + "2, " + other + "  # sound\r\n");
  const Player player(package_.path(), file + " key=" + kKey);
  g_autofree char* dump = gst_debug_bin_to_dot_data(GST_BIN(player.pipeline()), GST_DEBUG_GRAPH_SHOW_VERBOSE);
  EXPECT_THAT(dump, AllOf(HasSubstr("key-file"), secret));
  const Played played = player.play();
  EXPECT_EQ(played.frames(), "1:3:0");
  EXPECT_TRUE(played.samples() == samples_of(2, 10000, 12000));
  write_text(temporary("keys"), other + '\n');
  EXPECT_THAT(outcome(file), AllOf(HasSubstr("line 1"), secret));
  EXPECT_FALSE(
      gst_uri_handler_set_uri(GST_URI_HANDLER(player.source()), ("dcp:///x?key=" + other).c_str(), nullptr));
}

TEST(Recipes, ForPackagesWorkAsTyped) {
  const Recipe recipe{.size = {1024, 540},
                      .depth = 12,
                      .colour_transform = true,
                      .reversible = false,
                      .options = {"-r", "200"}};
  write_file(temporary("cinema.j2c"), overwritten(encode_with_openjpeg(recipe).bytes, kRsiz, {0, 3}));
  PackageFolder film("recipes/Film");
  film.add_picture(1, {"--picture", temporary("cinema.j2c")});
  film.add_sound(2, {"--channels", "6"});
  film.add_playlist(3, reels({asset("MainPicture", 1, 0, 12) + asset("MainSound", 2, 0, 12)}));
  expect_recipes_to_work("cinema.md", 4, film.path().parent_path());
}

class Samples : public WithData {
 protected:
  static Data bytes_of(const std::vector<Output>& outputs) {
    Data all;
    for (const Output& output : outputs) all.append_range(output.bytes());
    return all;
  }

  static Data extracted(std::vector<std::string> input, const char* stream) {
    input.insert(input.begin(), {"ffmpeg", "-v", "fatal", "-y"});
    input.insert(input.end(), {"-map", stream, "-c", "copy", "-f", "data", temporary("extracted")});
    return run(input).status == 0 ? read_file(temporary("extracted")) : Data();
  }

  static void expect_as_ffmpeg(const Played& played, const std::vector<std::string>& picture,
                               const std::vector<std::string>& sound) {
    EXPECT_EQ(played.complaints, "");
    EXPECT_FALSE(played.pictures.empty() && played.sounds.empty());
    EXPECT_TRUE(bytes_of(played.pictures) == extracted(picture, "0:v"));
    EXPECT_TRUE(bytes_of(played.sounds) == extracted(sound, "0:a"));
  }
};

TEST_F(Samples, OfTracksGiveWhatFfmpegExtracts) {
  for (const char* folder : {"samples/cinema", "samples/imf"}) {
    for (const fs::path& file : fs::recursive_directory_iterator(data_folder() / folder)) {
      if (file.extension() != ".mxf") continue;
      SCOPED_TRACE(file);
      const std::vector<std::string> input = {"-cryptokey", kKey, "-i", file};
      const bool stereo = file.parent_path().filename() == "dcp_stereo";
      expect_as_ffmpeg(Player(file, std::string(stereo ? "eye=both key=" : "key=") + kKey).play(), input,
                       input);
    }
  }
}

TEST_F(Samples, OfPackagesGiveWhatFfmpegExtracts) {
  const auto input = [](const fs::path& folder, const char* start,
                        const char* other_start) -> std::vector<std::string> {
    for (const fs::path& file : fs::directory_iterator(folder)) {
      if (const std::string name = file.filename(); name.starts_with(start) || name.starts_with(other_start))
        return {"-i", file};
    }
    return {};
  };
  for (const char* name : {"dcp_interop", "dcp_smpte", "dcp_stereo"}) {
    const fs::path folder = data_folder() / "samples/cinema" / name;
    expect_as_ffmpeg(Player(folder, name == std::string("dcp_stereo") ? "eye=both" : "").play(),
                     input(folder, "j2c", "video"), input(folder, "pcm", "audio"));
  }
  for (const char* name : {"imp_countdown", "imp_ht_1080p60"}) {
    const fs::path folder = data_folder() / "samples/imf" / name;
    std::vector<std::string> playlist = input(folder, "CPL", "CPL");
    playlist.insert(playlist.begin(), {"-f", "imf"});
    SCOPED_TRACE(name);
    expect_as_ffmpeg(Player(folder).play(), playlist, playlist);
  }
}

TEST_F(Samples, TellTheDecoderTheirColours) {
  const auto decoded = [](const char* name) {
    return std::move(Pipeline("cinemasrc frame-count=1 location=" +
                              (data_folder() / "samples" / name).string() + " ! cudahtj2kdec ! video/x-raw")
                         .play()
                         .at(0));
  };
  const Output hdr = decoded("imf/ht_422_pq.mxf");
  EXPECT_EQ(hdr.field("colorimetry"), "bt2100-pq");
  EXPECT_THAT(hdr.field("mastering-display-info"),
              testing::StartsWith("35400:14600:8500:39850:6550:2300:15635:16450:"));
  const Output fields = decoded("imf/ht_422_fields.mxf");
  EXPECT_EQ(
      fields.field("height") + ' ' + fields.field("field-order") + ' ' + fields.field("pixel-aspect-ratio"),
      "256 top-field-first 4/3");
}

}  // namespace
}  // namespace cudaj2k::test
