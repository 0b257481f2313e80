#include "cuda/cli/transcode.h"

#include <CLI/CLI.hpp>

#include "cuda/cli/atomic_file.h"
#include "cuda/cli/crew.h"
#include "cuda/cli/file_list.h"
#include "cuda/device/pinned_cache.h"
#include "cuda/mapped_file.h"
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
        outputs_(std::make_shared<PinnedCache>(device)),
        readers_(kReaders, read,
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
    if (readers_.add(std::move(file)) == kLotFiles) readers_.start_lot();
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
    std::unique_ptr<MappedFile> input;
    size_t input_size = 0;
    Memory output;
    Bytes result;  ///< The output, or an input that stays as it is.
    std::string failure;
  };

  static void read(File& file) {
    file.input = std::make_unique<MappedFile>(file.job->input);
    file.input_size = file.input->bytes().size();
  }

  static void write(File& file, bool overwrite) {
    write_atomically(file.job->output, file.result, overwrite);
    file.input.reset();
    file.output.reset();
  }

  void submit(File opened) {
    const Bytes input = opened.input->bytes();
    const size_t samples = transcoder_.weigh(input);
    while (transcoder_.ready() || !transcoder_.has_room_for(samples)) receive();
    File& file = transcoding_.emplace_back(std::move(opened));
    const auto allocate = [this, &file](size_t size) {
      file.output = outputs_->take_for_output(size);
      file.result = {file.output.get(), size};
      return file.output.get();
    };
    try {
      transcoder_.submit({input, false, samples, file.job->wrapping, settings_, allocate, {}});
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
    if (outcome.unchanged) file.result = file.input->bytes();
    pass_to_writers(std::move(file));
  }

  void remark_on(const FileJob& job, const transcode::Outcome& outcome) {
    if (!outcome.note.empty()) progress_.note(job.input, outcome.note);
    if (!outcome.doubt.empty())
      progress_.add_failure(job.input, "it was transcoded, but may be damaged: " + outcome.doubt);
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
    file.failure.empty() ? progress_.advance(file.input_size, file.result.size()) : fail(file, file.failure);
  }

  void fail(const File& file, const std::string& cause) {
    progress_.add_failure(file.job->input, cause);
    progress_.advance(0, 0);
  }

  const encode::Settings& settings_;
  Progress& progress_;
  std::shared_ptr<PinnedCache> outputs_;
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
  auto opening = std::async(std::launch::async, open_device);  // As long as listing many thousands of files.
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
