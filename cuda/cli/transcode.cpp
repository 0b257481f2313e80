#include "cuda/cli/transcode.h"

#include <CLI/CLI.hpp>

#include <future>

#include "cuda/cli/atomic_file.h"
#include "cuda/cli/file_list.h"
#include "cuda/device/pinned_cache.h"
#include "cuda/mapped_file.h"
#include "cuda/transcode/transcoder.h"

namespace cudaj2k::cli {
namespace {

using transcode::Kind;

/// The files of one kind, on their way through the transcoder and then to the disk.
class Run {
 public:
  Run(Kind kind, const encode::Settings& settings, bool overwrite, const std::shared_ptr<Device>& device,
      Progress& progress)
      : settings_(settings),
        overwrite_(overwrite),
        progress_(progress),
        outputs_(std::make_shared<PinnedCache>(device)),
        transcoder_(device, kind) {}

  void add(const FileJob& job) {
    try {
      submit(std::make_unique<File>(job));
    } catch (const std::exception& error) {
      fail(job, error.what());
    }
  }

  void finish() {
    while (!transcoding_.empty()) receive();
    while (!writing_.empty()) end_oldest();
  }

 private:
  /// A disk takes a while to confirm each file, and can do so for many at once.
  static constexpr size_t kMostWriting = 32;

  struct File {
    explicit File(const FileJob& own) : job(own), input(own.input) {}

    const FileJob& job;
    MappedFile input;
    Memory output;
    size_t output_size = 0;
    std::future<size_t> written;
  };

  void submit(std::unique_ptr<File> file) {
    const Bytes input = file->input.bytes();
    const size_t samples = transcoder_.weigh(input);
    while (transcoder_.ready() || !transcoder_.has_room_for(samples)) receive();
    transcoder_.submit({input,
                        false,
                        samples,
                        file->job.wrapping,
                        settings_,
                        [this, &own = *file](size_t size) {
                          own.output = outputs_->take_for_output(own.output_size = size);
                          return own.output.get();
                        },
                        {}});
    transcoding_.push_back(std::move(file));
  }

  void receive() {
    const transcode::Outcome outcome = transcoder_.receive();
    std::unique_ptr<File> file = std::move(transcoding_.front());
    transcoding_.pop_front();
    if (outcome.error) {
      fail(file->job, outcome.error->what());
      return;
    }
    if (!outcome.note.empty()) progress_.note(file->job.input, outcome.note);
    if (!outcome.doubt.empty())
      progress_.add_failure(file->job.input, "it was transcoded, but may be damaged: " + outcome.doubt);
    if (outcome.coding && file->job.wrapping == Wrapping::none)
      progress_.note(file->job.input, "only a .jph file would say what its colours mean");
    if (writing_.size() == kMostWriting) end_oldest();
    const Bytes result =
        outcome.unchanged ? file->input.bytes() : Bytes(file->output.get(), file->output_size);
    file->written = std::async(std::launch::async, [this, result, &path = file->job.output] {
      write_atomically(path, result, overwrite_);
      return result.size();
    });
    writing_.push_back(std::move(file));
  }

  void end_oldest() {
    File& file = *writing_.front();
    try {
      progress_.advance(file.input.bytes().size(), file.written.get());
    } catch (const std::exception& error) {
      fail(file.job, error.what());
    }
    writing_.pop_front();
  }

  void fail(const FileJob& job, const char* cause) {
    progress_.add_failure(job.input, cause);
    progress_.advance(0, 0);
  }

  const encode::Settings& settings_;
  bool overwrite_;
  Progress& progress_;
  std::shared_ptr<PinnedCache> outputs_;
  std::deque<std::unique_ptr<File>> transcoding_;
  std::deque<std::unique_ptr<File>> writing_;
  transcode::Transcoder transcoder_;
};

}  // namespace

void add_transcode_options(CLI::App& command, TranscodeOptions& options) {
  command
      .add_option(
          "PATHS", options.paths,
          "Files or folders of JPEG or JPEG 2000, and last the output: a folder, or for one file its name")
      ->required()
      ->expected(2, -1);
  command.add_flag("--overwrite", options.overwrite, "Replace results that exist")
      ->excludes(command.add_flag("--resume", options.resume, "Keep results that exist, and do the rest"));
}

bool transcode_files(const TranscodeOptions& options, const encode::Settings& settings,
                     const std::shared_ptr<Device>& device) {
  Progress progress;
  const std::vector<FileJob> jobs =
      list_files(options, settings.profile == encode::Profile::dicom_rpcl, progress);
  progress.start(jobs.size());
  if (settings != encode::Settings() && std::ranges::count(jobs, Kind::part1, &FileJob::kind) != 0)
    std::cerr << "cudaj2k: coding options apply only to JPEG; JPEG 2000 keeps its own coding\n";
  for (const Kind kind : {Kind::jpeg, Kind::part1}) {
    Run run(kind, settings, options.overwrite, device, progress);
    for (const FileJob& job : jobs) {
      if (job.kind == kind) run.add(job);
    }
    run.finish();
  }
  return progress.finish();
}

}  // namespace cudaj2k::cli
