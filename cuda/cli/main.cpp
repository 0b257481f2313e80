// The cudaj2k command.
#include <CLI/CLI.hpp>

#include <iostream>
#include <ranges>

#include "cuda/cli/encode.h"
#include "cuda/cli/image_files.h"
#include "cuda/cli/info.h"
#include "cuda/cli/transcode.h"
#include "cuda/decoder.h"
#include "cuda/mapped_file.h"

namespace cudaj2k::cli {
namespace {

enum ExitStatus : uint8_t { kSuccess = 0, kFailure = 1, kDamaged = 2 };

struct Options {
  std::string input;
  std::string output;
  Selection selection;
  std::optional<int64_t> width;
  std::optional<int64_t> height;
  encode::Settings settings;
  TranscodeOptions transcode;
  std::string backend = "auto";
  int cuda_device = 0;
};

std::shared_ptr<Device> open_device(const Options& options) {
  if (options.backend == "cpu") return open_cpu_device();
  try {
    return open_cuda_device(options.cuda_device);
  } catch (const Error& error) {
    if (options.backend == "cuda") throw;
    std::cerr << std::string("cudaj2k: running on the CPU: ") + error.what() + '\n';
    return open_cpu_device();
  }
}

ExitStatus decode(const Options& options) {
  const MappedFile frame(options.input);
  Components image(frame.bytes(), options.selection, options.width, options.height);
  const ImageWriter write = writer_for(options.output, image);
  Decoder decoder(open_device(options));
  decoder.submit(image.request());
  const DecodeOutcome outcome = decoder.receive();
  if (outcome.error) throw Error(*outcome.error);
  write(image, options.output);
  if (outcome.damage.empty()) return kSuccess;
  std::cerr << "cudaj2k: " << options.input << ": the picture is incomplete: " << outcome.damage << '\n';
  return kDamaged;
}

void add_selection_options(CLI::App& command, Options& options) {
  Region& region = options.selection.region;
  command.add_option("--roi-x", region.x, "The region's left edge, in full-resolution pixels");
  command.add_option("--roi-y", region.y, "Its top edge");
  command.add_option("--roi-width", region.width, "Its width; 0 reaches to the picture's edge");
  command.add_option("--roi-height", region.height, "Its height; likewise");
  command.add_option("--reduce", options.selection.reduce, "Halve the size this many times")
      ->check(CLI::Range(0, kMaxLevels));
  command
      .add_option("--max-layers", options.selection.max_layers,
                  "Decode only this many quality layers; 0 takes all")
      ->check(CLI::NonNegativeNumber);
  command.add_option("--width", options.width, "Resample to this width")->check(CLI::Range(1, 1 << 20));
  command.add_option("--height", options.height, "Likewise. With only one of them, the aspect ratio is kept")
      ->check(CLI::Range(1, 1 << 20));
}

/// The last first, as CLI11 takes them. It would read a path in brackets as a list of others.
std::vector<std::string> arguments_of(std::span<char*> words) {
  std::vector<std::string> arguments;
  for (const std::string word : words | std::views::drop(1) | std::views::reverse)
    arguments.push_back(word.starts_with('[') ? "./" + word : word);
  return arguments;
}

int run(int argc, char** argv) {
  Options options;
  CLI::App app("Describes and decodes JPEG 2000 files, and encodes and transcodes to HTJ2K.", "cudaj2k");
  app.set_version_flag("--version", CUDAJ2K_VERSION);
  app.require_subcommand(1);
  CLI::App* info = app.add_subcommand("info", "Describe a file");
  info->add_option("FILE", options.input, "A codestream, JP2 or JPH file")
      ->required()
      ->check(CLI::ExistingFile);
  CLI::App* decoding = app.add_subcommand("decode", "Write a file's components, with no display conversion");
  decoding->add_option("IN", options.input, "A codestream, JP2 or JPH file")
      ->required()
      ->check(CLI::ExistingFile);
  decoding->add_option("OUT", options.output, "A .png or .pnm file, or .pgx for OUT_0.pgx, OUT_1.pgx, ...")
      ->required();
  add_selection_options(*decoding, options);
  CLI::App* encoding = app.add_subcommand("encode", "Write an image as HTJ2K");
  encoding->add_option("IN", options.input, "A PNG, PGM, PPM or PGX file")
      ->required()
      ->check(CLI::ExistingFile);
  encoding->add_option("OUT", options.output, "A .jph file, or .j2c for a bare codestream")->required();
  add_encode_options(*encoding, options.settings);
  CLI::App* transcoding = app.add_subcommand("transcode", "Turn JPEG and Part 1 files into HTJ2K");
  add_transcode_options(*transcoding, options.transcode);
  add_encode_options(*transcoding, options.settings);
  for (CLI::App* command : {decoding, encoding, transcoding}) {
    command->add_option("--backend", options.backend, "Where to run")
        ->check(CLI::IsMember({"auto", "cuda", "cpu"}))
        ->capture_default_str();
    command->add_option("--cuda-device-id", options.cuda_device, "Which GPU to use")->capture_default_str();
  }
  try {
    app.parse(arguments_of({argv, argv + argc}));
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  }

  try {
    if (decoding->parsed()) return decode(options);
    if (transcoding->parsed()) {
      const auto open = [&] { return open_device(options); };
      return transcode_files(options.transcode, options.settings, open) ? kSuccess : kFailure;
    }
    if (encoding->parsed())
      encode_file(options.input, options.output, options.settings, open_device(options));
    if (info->parsed()) describe(MappedFile(options.input).bytes(), std::cout);
    return kSuccess;
  } catch (const std::exception& error) {
    std::cerr << "cudaj2k: " << options.input << (options.input.empty() ? "" : ": ") << error.what() << '\n';
    return kFailure;
  }
}

}  // namespace
}  // namespace cudaj2k::cli

int main(int argc, char** argv) try {
  return cudaj2k::cli::run(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "cudaj2k: " << error.what() << '\n';
  return cudaj2k::cli::kFailure;
}
