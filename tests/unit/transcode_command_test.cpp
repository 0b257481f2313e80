// cudaj2k transcode
#include <gmock/gmock.h>

#include "tests/support/jpeg.h"
#include "tests/support/transcode.h"

namespace cudaj2k::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class TranscodeCommand : public testing::Test {
 protected:
  TranscodeCommand() {
    fs::remove_all(in_);
    fs::remove_all(out_);
    fs::create_directories(in_ / "deep er");
    write_file(in_ / "a.JPG", jpeg_);
    write_file(in_ / "deep er/-é $HOME.1", join({jpeg_, jpeg_}));
    write_file(in_ / "deep er/b.j2k", part1_);
    write_file(in_ / "notes.txt", {'h', 'i'});
  }

  static Finished transcode(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(),
                     {environment("CUDAJ2K_COMMAND"), "transcode", "--backend", backend()});
    return run(arguments);
  }

  static std::vector<std::string> files_in(const fs::path& folder) {
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(folder));
    }
    return names;
  }

  const fs::path in_ = temporary("in");
  const fs::path out_ = temporary("out");
  const Data jpeg_ = make_jpeg({});
  const Data part1_ = encode_with_openjpeg({}).bytes;
};

TEST_F(TranscodeCommand, MirrorsAFolderAndListsTheBadFilesAtTheEnd) {
  write_file(in_ / "a.jpeg", jpeg_);
  write_file(in_ / "cut.jpg", slice(jpeg_, 0, 1000));
  write_file(in_ / "empty.jp2", {});
  const Finished finished = transcode({in_, out_});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.output,
              AllOf(HasSubstr("a further JPEG"), HasSubstr("3 of 4 files"), HasSubstr("1 passed over")));
  EXPECT_THAT(finished.output.substr(finished.output.find("3 failed")),
              AllOf(HasSubstr("a.jpeg: another file also becomes"), HasSubstr("cut.jpg: "),
                    HasSubstr("empty.jp2: it is neither")));
  EXPECT_THAT(files_in(out_),
              testing::UnorderedElementsAre("a.jph", "deep er/-é $HOME.1.jph", "deep er/b.j2c"));
  EXPECT_TRUE(read_file(out_ / "deep er/-é $HOME.1.jph") == from_jpeg(jpeg_, {}, Wrapping::jph));
  EXPECT_TRUE(read_file(out_ / "deep er/b.j2c") == from_part1(part1_));
}

TEST_F(TranscodeCommand, OverwritesOnlyIfToldAndResumes) {
  const fs::path out = in_ / "results";
  ASSERT_EQ(transcode({in_, out}).status, 0);
  write_file(out / "a.jph", {1});
  fs::remove(out / "deep er/b.j2c");
  const Finished resumed = transcode({in_, out, "--resume"});
  EXPECT_EQ(resumed.status, 0);
  EXPECT_THAT(resumed.output, AllOf(HasSubstr("1 of 1 files"), HasSubstr("2 done before")));
  EXPECT_EQ(files_in(out).size(), 3);
  const Finished refused = transcode({in_, out});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.output, HasSubstr("a.jph exists"));
  EXPECT_EQ(fs::file_size(out / "a.jph"), 1);
  EXPECT_EQ(transcode({in_, out, "--overwrite"}).status, 0);
  EXPECT_TRUE(read_file(out / "a.jph") == from_jpeg(jpeg_, {}, Wrapping::jph));
}

TEST_F(TranscodeCommand, InOneFolderNeverReplacesAnInput) {
  ASSERT_EQ(transcode({in_, in_}).status, 0);
  EXPECT_THAT(transcode({in_, in_, "--resume"}).output,
              HasSubstr("0.0 MB; 3 done before; 1 passed over as neither JPEG nor JPEG 2000\n"));
  write_file(in_ / "master.j2c", part1_);
  EXPECT_THAT(transcode({in_, in_, "--overwrite"}).output,
              HasSubstr("master.j2c: its result would replace it"));
  EXPECT_TRUE(read_file(in_ / "master.j2c") == part1_);
}

TEST_F(TranscodeCommand, NoResultReplacesOrPassesForAnotherInput) {
  const fs::path deep = in_ / "deep er";
  fs::create_directory(deep / "deep er");
  const Data master = encode_with_openjpeg({.size = {50, 40}}).bytes;
  write_file(deep / "b.j2c", master);
  write_file(deep / "deep er/b.j2c", part1_);
  for (const char* option : {"--resume", "--overwrite"}) {
    EXPECT_THAT(transcode({deep, deep, option}).output, HasSubstr("b.j2k: its result would replace"));
    EXPECT_THAT(transcode({deep, in_, option}).output,
                HasSubstr("er/deep er/b.j2c: its result would replace"));
    EXPECT_TRUE(read_file(deep / "b.j2c") == master);
  }
}

TEST_F(TranscodeCommand, TakesNamesInBracketsAsTheyAre) {
  fs::rename(in_ / "deep er", in_ / "[a,b]");
  run_checked({"env", "-C", in_, environment("CUDAJ2K_COMMAND"), "transcode", "--backend", backend(), "[a,b]",
               "[new]"});
  EXPECT_EQ(files_in(in_ / "[new]").size(), 2);
}

TEST_F(TranscodeCommand, ResumesOnlyAfterFiles) {
  fs::create_directories(out_ / "a.jph");
  EXPECT_THAT(transcode({in_, out_, "--resume"}).output, HasSubstr("a.jph exists, but is not a file"));
}

TEST_F(TranscodeCommand, TakesFilesOfManyLots) {
  const Data large = make_jpeg({.size = {1000, 800}});
  const Data padded = join({large, Data(20 << 20, 0)});
  const Data result = from_jpeg(large, {}, Wrapping::jph);
  for (int i = 0; i < 9; ++i) write_file(in_ / (std::to_string(i) + ".jpg"), padded);
  ASSERT_EQ(transcode({in_, out_}).status, 0);
  for (int i = 0; i < 9; ++i) EXPECT_TRUE(read_file(out_ / (std::to_string(i) + ".jph")) == result) << i;
}

TEST_F(TranscodeCommand, ListsWhatMayBeDamaged) {
  const Data ht = from_part1(part1_);
  write_file(in_ / "cut.j2c", slice(ht, 0, ht.size() / 2));
  write_file(in_ / "spare.jpg", join({slice(jpeg_, 0, jpeg_.size() - 2), Data(50, 7), {0xFF, 0xD9}}));
  write_file(in_ / "two.j2c", join({part1_, {1}, part1_}));
  EXPECT_THAT(transcode({in_, out_}).output,
              AllOf(HasSubstr("2 failed"), HasSubstr("  " + (in_ / "cut.j2c: ").string()),
                    HasSubstr("cudaj2k: " + (in_ / "spare.jpg: it was transcoded, but").string()),
                    HasSubstr("two.j2c: a further codestream")));
}

TEST_F(TranscodeCommand, NamesOneFileAndTakesTheEncodersOptions) {
  ASSERT_EQ(transcode({in_ / "a.JPG", out_ / "x.j2c", "--quality", "80"}).status, 0);
  EXPECT_TRUE(read_file(out_ / "x.j2c") == from_jpeg(jpeg_, {.quality = 80}));
  EXPECT_THAT(transcode({in_ / "a.JPG", out_ / "x.png"}).output, HasSubstr("must end in"));
  EXPECT_THAT(transcode({in_ / "absent.jpg", out_}).output, HasSubstr("No such file"));
  EXPECT_EQ(transcode({in_ / "a.JPG", out_ / "x.j2c/below.jph"}).status, 1);
  EXPECT_THAT(files_in(out_), testing::ElementsAre("x.j2c"));
}

}  // namespace
}  // namespace cudaj2k::test
