#include "cuda/cli/file_list.h"

#include <sys/stat.h>

#include <set>
#include <unordered_set>

#include "cuda/cli/crew.h"
#include "cuda/cli/encode.h"
#include "cuda/cli/extension.h"
#include "cuda/cli/read_file.h"
#include "cuda/codestream/framing.h"
#include "cuda/mapped_file.h"
#include "cuda/transcode/transcoder.h"

namespace cudaj2k::cli {
namespace {

namespace fs = std::filesystem;

bool is_named_like_a_picture(const fs::path& path) {
  static const std::set<std::string> extensions = {".jpg", ".jpeg", ".jpe", ".jfif", ".jp2", ".jpx",
                                                   ".jpf", ".jph",  ".j2c", ".j2k",  ".jpc", ".jhc"};
  return extensions.contains(extension_of(path));
}

fs::path result_name(const fs::path& input, bool bare) {
  fs::path name = input.filename();
  if (is_named_like_a_picture(name)) name.replace_extension();  // Any other may be a part of a number.
  return name += bare ? ".j2c" : ".jph";
}

bool is_ht(const fs::path& path) {
  const MappedFile file(path);
  Header header;
  header.read(file.bytes());
  return header.ht_magnitude_bound > 0;
}

/// The same under all of a file's names.
using Identity = std::pair<dev_t, ino_t>;

Identity identity_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? Identity(status.st_dev, status.st_ino) : Identity();
}

class Lister {
 public:
  Lister(const TranscodeOptions& options, bool bare_jpegs, Progress& progress)
      : options_(options),
        bare_jpegs_(bare_jpegs),
        progress_(progress),
        output_(options.paths.back()),
        one_file_(options.paths.size() == 2 && !fs::is_directory(options.paths[0]) &&
                  !fs::is_directory(output_) && output_.has_extension()) {}

  std::vector<FileJob> list() {
    for (const fs::path input : std::span(options_.paths).first(options_.paths.size() - 1)) {
      try {
        fs::is_directory(input) ? add_folder(input, output_) : add_file(input, output_, true);
      } catch (const std::exception& error) {
        progress_.add_failure(input, error.what());
      }
    }
    examiners_.finish();
    std::ranges::sort(inputs_);
    for (FileJob& job : with_results_) settle(job);
    return std::move(jobs_);
  }

 private:
  static constexpr size_t kExaminers = 8;
  static constexpr size_t kLotFiles = 1024;

  struct Candidate {
    enum class Verdict : uint8_t { other, earlier_result, to_do, result_exists };

    FileJob job;  ///< Until it is examined, the output is only the folder.
    bool named;
    Verdict verdict = Verdict::other;
    std::optional<Identity> picture;  ///< If it is one.
    std::string failure;
  };
  using Verdict = Candidate::Verdict;

  /// Links to folders are not followed, as they may form a loop.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the folders
  void add_folder(const fs::path& folder, const fs::path& target) {
    std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
    std::ranges::sort(entries, {}, [](const auto& entry) -> auto& { return entry.path().native(); });
    for (const fs::directory_entry& entry : entries) {
      try {
        if (!entry.is_directory()) {
          add_file(entry, target, false);
        } else if (entry.is_symlink()) {
          progress_.note(entry.path(), "a link to a folder is not followed");
        } else if (!fs::exists(output_) || !fs::equivalent(entry, output_)) {
          add_folder(entry, target / entry.path().filename());
        }
      } catch (const std::exception& error) {
        progress_.add_failure(entry.path(), error.what());
      }
    }
  }

  void add_file(const fs::path& input, const fs::path& folder, bool named) {
    if (examiners_.add({{input, folder, {}, {}, 0}, named, {}, {}, {}}) == kLotFiles) examiners_.start_lot();
  }

  /// The bytes say what a file is. In a folder, others are passed over unless they are named like pictures.
  Verdict examine(Candidate& candidate) const {
    FileJob& job = candidate.job;
    const fs::path input = job.input;
    const bool expected = candidate.named || is_named_like_a_picture(input);
    const bool is_leftover = input.filename().string().starts_with('.') && input.extension() == ".part";
    if (!expected && (is_leftover || !fs::is_regular_file(input))) return Verdict::other;
    const size_t size = fs::file_size(input);  // This refuses a pipe, which would block.
    std::array<uint8_t, kFrameStartBytes> room{};
    const Bytes start = read_file(job.input, room);
    const std::optional<transcode::Kind> kind = transcode::kind_of(start);
    if (!kind && expected) throw Error(Fault::unsupported, "it is neither JPEG nor JPEG 2000");
    if (!kind) return Verdict::other;
    candidate.picture = identity_of(job.input);
    const bool bare = *kind == transcode::Kind::jpeg ? bare_jpegs_ : !starts_with_signature_box(start);
    const fs::path output = one_file_ ? output_ : job.output / result_name(input, bare);
    job = {input, output, *kind, wrapping_for(output), size};
    if (!fs::exists(fs::symlink_status(output))) return Verdict::to_do;
    if (one_file_ || !fs::exists(output) || !fs::equivalent(input, output)) return Verdict::result_exists;
    // With one folder for both, the results of an earlier run are among the inputs.
    require(*kind == transcode::Kind::part1 && is_ht(input),
            "its result would replace it; choose another folder");
    return Verdict::earlier_result;
  }

  void conclude(Candidate& candidate) try {
    if (candidate.picture && candidate.verdict != Verdict::earlier_result)
      inputs_.push_back(*candidate.picture);
    require(candidate.failure.empty(), candidate.failure);
    if (candidate.verdict == Verdict::other) progress_.add_other();
    if (candidate.verdict == Verdict::other || candidate.verdict == Verdict::earlier_result) return;
    const std::string& output = candidate.job.output;
    require(outputs_.insert(output).second, "another file also becomes ", output);
    (candidate.verdict == Verdict::to_do ? jobs_ : with_results_).push_back(std::move(candidate.job));
  } catch (const Error& error) {
    progress_.add_failure(candidate.job.input, error.what());
  }

  /// For a job whose result's name is taken, once all the inputs are known.
  void settle(FileJob& job) try {
    require(one_file_ || !std::ranges::binary_search(inputs_, identity_of(job.output)),
            "its result would replace ", job.output, ", another input");
    require(options_.resume || options_.overwrite, job.output,
            " exists; --resume keeps it and --overwrite replaces it");
    if (options_.overwrite) {
      jobs_.push_back(std::move(job));
      return;
    }
    require(fs::is_regular_file(job.output), job.output, " exists, but is not a file");
    progress_.add_kept();
  } catch (const std::exception& error) {
    progress_.add_failure(job.input, error.what());
  }

  const TranscodeOptions& options_;
  bool bare_jpegs_;
  Progress& progress_;
  fs::path output_;
  bool one_file_;
  std::vector<FileJob> jobs_;
  std::vector<FileJob> with_results_;
  std::vector<Identity> inputs_;
  std::unordered_set<std::string> outputs_;
  Crew<Candidate> examiners_{kExaminers, [this](Candidate& own) { own.verdict = examine(own); },
                             [this](Candidate& own) { conclude(own); }};
};

}  // namespace

std::vector<FileJob> list_files(const TranscodeOptions& options, bool bare_jpegs, Progress& progress) {
  return Lister(options, bare_jpegs, progress).list();
}

}  // namespace cudaj2k::cli
