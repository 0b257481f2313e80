// The cudaj2k command.
#include <CLI/CLI.hpp>

#include <fstream>
#include <iostream>

#include "cuda/cli/image_files.h"
#include "cuda/cli/info.h"
#include "cuda/codestream/limits.h"
#include "cuda/decoder.h"

namespace cudaj2k::cli {
namespace {

enum ExitStatus : uint8_t { kSuccess = 0, kFailure = 1, kDamaged = 2 };

struct Options {
  std::string input;
  std::string output;
  int reduce = 0;
  std::string backend = "auto";
  int cuda_device = 0;
};

std::vector<uint8_t> read_file(const std::string& path) {
  const auto size = static_cast<std::streamsize>(std::filesystem::file_size(path));
  limits::kBytes.check(size);
  std::vector<uint8_t> bytes(size);
  if (!std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), size)) {
    throw std::system_error(errno, std::generic_category(), "cannot read it");
  }
  return bytes;
}

std::shared_ptr<Device> open_device(const Options& options) {
  if (options.backend == "cpu") return open_cpu_device();
  try {
    return open_cuda_device(options.cuda_device);
  } catch (const Error& error) {
    if (options.backend == "cuda") throw;
    std::cerr << "cudaj2k: decoding on the CPU: " << error.what() << '\n';
    return open_cpu_device();
  }
}

ExitStatus decode(const Options& options) {
  const std::vector<uint8_t> frame = read_file(options.input);
  Components image(frame, options.reduce);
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

int run(int argc, char** argv) {
  Options options;
  CLI::App app("Describes and decodes JPEG 2000 files.", "cudaj2k");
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
  decoding->add_option("--reduce", options.reduce, "Halve the size this many times")
      ->check(CLI::Range(0, kMaxLevels));
  decoding->add_option("--backend", options.backend, "Where to decode")
      ->check(CLI::IsMember({"auto", "cuda", "cpu"}))
      ->capture_default_str();
  decoding->add_option("--cuda-device-id", options.cuda_device, "Which GPU to use")->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  try {
    if (decoding->parsed()) return decode(options);
    describe(read_file(options.input), std::cout);
    return kSuccess;
  } catch (const std::exception& error) {
    std::cerr << "cudaj2k: " << options.input << ": " << error.what() << '\n';
    return kFailure;
  }
}

}  // namespace
}  // namespace cudaj2k::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in declaring the options throws past run()
int main(int argc, char** argv) { return cudaj2k::cli::run(argc, argv); }
