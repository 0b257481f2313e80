#include "cuda/cli/transcode.h"

#include <CLI/CLI.hpp>

#include <iostream>

#include "cuda/cli/atomic_file.h"
#include "cuda/cli/crew.h"
#include "cuda/cli/file_list.h"
#include "cuda/cli/read_file.h"
#include "cuda/codestream/limits.h"
#include "cuda/device/pinned_cache.h"
#include "cuda/transcode/transcoder.h"

namespace cudaj2k::cli {
namespace {

using transcode::Kind;

/// The files of one kind, on their way from the disk through the transcoder and back.
class Run {
 public:
  Run(Kind kind, const encode::Settings& settings, bool overwrite, const std::shared_ptr<Device>& device,
      Progress& progress)
      : settings_(settings),
        progress_(progress),
        memory_(std::make_shared<PinnedCache>(device)),
        readers_(
            kReaders, [this](File& file) { read(file); },
            [this](File& file) {
              file.failure.empty() ? submit(std::move(file)) : fail(file, file.failure);
            }),
        writers_(
            kWriters, [overwrite](File& file) { write(file, overwrite); },
            [this](const File& file) { count_written(file); }),
        transcoder_(device, kind) {}

  void add(const FileJob& job) {
    File file;
    file.job = &job;
    unread_bytes_ += job.size;
    if (readers_.add(std::move(file)) < kLotFiles && unread_bytes_ < kLotBytes / 2) return;
    unread_bytes_ = 0;
    readers_.start_lot();
  }

  void finish() {
    readers_.finish();
    while (!transcoding_.empty()) receive();
    writers_.finish();
  }

 private:
  static constexpr size_t kReaders = 8;
  /// A disk takes a while to confirm each file, and can do so for many at once.
  static constexpr size_t kWriters = 32;
  static constexpr size_t kLotFiles = 512;
  static constexpr size_t kLotBytes = 128 << 20;

  struct File {
    const FileJob* job = nullptr;
    Memory input;
    Bytes source;  ///< What was read into that.
    Memory output;
    Bytes result;  ///< The output, or an input that stays as it is.
    std::string failure;
  };

  void read(File& file) const {
    const size_t size = std::filesystem::file_size(file.job->input);
    limits::kBytes.check(static_cast<int64_t>(size));
    file.input = memory_->take_for_frame(size);
    file.source = read_file(file.job->input, {file.input.get(), size});
  }

  static void write(File& file, bool overwrite) {
    write_atomically(file.job->output, file.result, overwrite);
    file.input.reset();
    file.output.reset();
  }

  void submit(File opened) {
    const Bytes input = opened.source;
    const size_t samples = transcoder_.weigh(input);
    while (transcoder_.ready() || !transcoder_.has_room_for(samples)) receive();
    File& file = transcoding_.emplace_back(std::move(opened));
    const auto allocate = [this, &file](size_t size) {
      file.output = memory_->take_for_frame(size);
      file.result = {file.output.get(), size};
      return file.output.get();
    };
    try {
      transcoder_.submit(
          {input, memory_->pins(input.size()), samples, file.job->wrapping, settings_, allocate, {}});
    } catch (const std::exception& error) {
      fail(file, error.what());
      transcoding_.pop_back();
    }
  }

  void receive() {
    const transcode::Outcome outcome = transcoder_.receive();
    File file = std::move(transcoding_.front());
    transcoding_.pop_front();
    if (outcome.error) {
      fail(file, outcome.error->what());
      return;
    }
    remark_on(*file.job, outcome);
    if (outcome.unchanged) file.result = file.source;
    pass_to_writers(std::move(file));
  }

  void remark_on(const FileJob& job, const transcode::Outcome& outcome) {
    if (!outcome.note.empty()) progress_.note(job.input, outcome.note);
    if (!outcome.doubt.empty()) {
      const std::string doubt = "it was transcoded, but may be damaged: " + outcome.doubt;
      progress_.note(job.input, doubt);  // If this run is stopped, the next will keep the result unseen.
      progress_.add_failure(job.input, doubt);
    }
    if (outcome.coding && job.wrapping == Wrapping::none)
      progress_.note(job.input, "only a .jph file would say what its colours mean");
  }

  void pass_to_writers(File file) {
    unwritten_bytes_ += file.result.size();
    if (writers_.add(std::move(file)) < kLotFiles && unwritten_bytes_ < kLotBytes && writers_.is_busy())
      return;
    unwritten_bytes_ = 0;
    writers_.start_lot();
  }

  void count_written(const File& file) {
    file.failure.empty() ? progress_.advance(file.source.size(), file.result.size())
                         : fail(file, file.failure);
  }

  void fail(const File& file, const std::string& cause) {
    progress_.add_failure(file.job->input, cause);
    progress_.advance(0, 0);
  }

  const encode::Settings& settings_;
  Progress& progress_;
  std::shared_ptr<PinnedCache> memory_;
  size_t unread_bytes_ = 0;
  Crew<File> readers_;
  std::deque<File> transcoding_;
  size_t unwritten_bytes_ = 0;
  Crew<File> writers_;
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
                     const std::function<std::shared_ptr<Device>()>& open_device) {
  // That takes as long as listing many thousands of files.
  auto opening = std::async(std::launch::async | std::launch::deferred, open_device);
  Progress progress;
  const std::vector<FileJob> jobs =
      list_files(options, settings.profile == encode::Profile::dicom_rpcl, progress);
  const std::shared_ptr<Device> device = opening.get();
  progress.start(jobs.size());
  if (settings != encode::Settings() && std::ranges::count(jobs, Kind::part1, &FileJob::kind) != 0)
    std::cerr << "cudaj2k: coding options apply only to JPEG; JPEG 2000 keeps its own coding\n";
  for (const Kind kind : {Kind::jpeg, Kind::part1}) {
    if (std::ranges::count(jobs, kind, &FileJob::kind) == 0) continue;
    Run run(kind, settings, options.overwrite, device, progress);
    for (const FileJob& job : jobs) {
      if (job.kind == kind) run.add(job);
    }
    run.finish();
  }
  return progress.finish();
}

}  // namespace cudaj2k::cli
