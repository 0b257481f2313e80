#include "cuda/cli/encode.h"

#include <CLI/CLI.hpp>

#include <iostream>

#include "cuda/cli/extension.h"
#include "cuda/cli/image_files.h"
#include "cuda/cli/image_readers.h"
#include "cuda/encode/encoder.h"
#include "cuda/mapped_file.h"

namespace cudaj2k::cli {
namespace {

template <class Value>
void add_choice(CLI::App& command, const char* name, Value& value,
                const std::map<std::string, Value>& choices, const char* help) {
  command.add_option(name, value, help)->transform(CLI::CheckedTransformer(choices, CLI::ignore_case));
}

}  // namespace

Wrapping wrapping_for(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".jph") return Wrapping::jph;
  if (extension == ".j2c" || extension == ".jhc" || extension == ".j2k" || extension == ".jpc")
    return Wrapping::none;
  throw Error(Fault::unsupported, "the output ", path,
              " must end in .jph, or for a bare codestream in .j2c, .jhc, .j2k or .jpc");
}

void add_encode_options(CLI::App& command, encode::Settings& settings) {
  using encode::Profile;
  command
      .add_option("--quality", settings.quality, "Constant quality; with neither this nor a budget, lossless")
      ->check(CLI::Range(1, 100));
  command.add_option("--max-bytes", settings.max_bytes, "A budget for the file")->check(CLI::PositiveNumber);
  command.add_option("--layers", settings.layers, "Quality layers");
  add_choice(command, "--profile", settings.profile,
             {{"none", Profile::none}, {"imf", Profile::imf}, {"dicom-rpcl", Profile::dicom_rpcl}},
             "Rules to keep to");
  command.add_option("--levels", settings.levels, "Wavelet levels");
  for (const auto& [name, size] : {std::pair("--block", &settings.blocks),
                                   {"--precinct", &settings.precincts},
                                   {"--tile", &settings.tiles}}) {
    command.add_option(std::string(name) + "-width", size->width);
    command.add_option(std::string(name) + "-height", size->height);
  }
  add_choice(command, "--progression", settings.order,
             {{"lrcp", Progression::lrcp},
              {"rlcp", Progression::rlcp},
              {"rpcl", Progression::rpcl},
              {"pcrl", Progression::pcrl},
              {"cprl", Progression::cprl}},
             "The order of packets");
  command.add_flag("--tlm", settings.tlm, "List the tile-parts' lengths");
  command.add_flag("--plt", settings.plt, "List the packets' lengths");
}

void encode_file(const std::string& input, const std::string& output, const encode::Settings& settings,
                 const std::shared_ptr<Device>& device) {
  const Wrapping wrapping = wrapping_for(output);
  SourceImage image = read_image(MappedFile(input).bytes());
  image.boxes.wrapping = wrapping;
  if (wrapping == Wrapping::none && (image.boxes.colorimetry || !image.boxes.icc_profile.empty()))
    std::cerr << "cudaj2k: " << input << ": only a .jph file would keep its colour space\n";
  std::string frame;
  encode::Request request;
  request.coding = std::make_shared<encode::Coding>(image.format, settings, image.boxes);
  request.picture.planes[0] = {image.samples,
                               static_cast<uint32_t>(image.samples.size() / image.format.size.height)};
  request.allocate = [&](size_t size) {
    frame.resize(size);
    return reinterpret_cast<uint8_t*>(frame.data());
  };
  encode::Encoder encoder(device);
  encoder.submit(std::move(request));
  if (const std::optional<Error> error = encoder.receive().error) throw Error(*error);
  write_file(output, {}, frame);
}

}  // namespace cudaj2k::cli
