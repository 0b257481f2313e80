// Times the C library on batches of a codestream or of a JPEG's blocks, and prints pictures a second as JSON.
#include <iostream>

#include "cuda/api/cudaj2k.h"
#include "cuda/device/device.h"
#include "cuda/jpeg/reader.h"
#include "tests/bench/measure.h"

namespace cudaj2k::bench {
namespace {

void succeed(cudaj2k_status status) {
  if (status != CUDAJ2K_OK) throw std::runtime_error(cudaj2k_last_error());
}

double pictures_a_second(size_t count, const std::function<void()>& call) {
  for (int i = 0; i < 3; ++i) call();
  return median_rate(3, 0.2,
                     [&](double end) {
                       size_t pictures = 0;
                       for (; now() < end; pictures += count) call();
                       return pictures;
                     })
      .frames_per_second;
}

void time_tensors(cudaj2k_context* context, Device& device, Bytes frame, size_t count) {
  constexpr uint32_t kSide = 224;
  cudaj2k_tensor_format format{};
  format.width = format.height = kSide;
  format.channels = 3;
  format.normalization = CUDAJ2K_NORMALIZATION_UNIT;
  format.dtype = CUDAJ2K_DTYPE_FLOAT16;
  cudaj2k_item item{};
  item.data = frame.data();
  item.size = frame.size();
  const std::vector items(count, item);
  const size_t bytes = count * kSide * kSide * format.channels * sizeof(uint16_t);
  const Memory tensor = device.allocate(Space::device, bytes);
  std::cout << R"({"write_tensor": )" << pictures_a_second(count, [&] {
    succeed(cudaj2k_write_tensor(context, items.data(), count, &format, {tensor.get(), bytes, 0, nullptr},
                                 nullptr));
  }) << "}\n";
}

void time_blocks(cudaj2k_context* context, Bytes jpeg, size_t count) {
  jpeg::Reader reader(jpeg);
  const SourceFormat format = reader.format();
  std::vector<jpeg::BlockPlane> planes;
  reader.read_coefficients(planes);
  const auto number = [](auto value) { return static_cast<uint32_t>(value); };
  cudaj2k_dct_picture picture{
      number(format.size.width), number(format.size.height), 8, number(planes.size()), {}};
  for (size_t c = 0; c < planes.size(); ++c) {
    const auto& [coefficients, columns] = planes[c];
    const ComponentInfo& info = format.components[c].info;
    picture.components[c] = {coefficients.data(), columns,
                             number(coefficients.size() / jpeg::kBlockSamples / columns), number(info.dx),
                             number(info.dy)};
  }
  const std::vector pictures(count, picture);
  std::vector<cudaj2k_codestream> codestreams(count);
  std::vector<cudaj2k_bands> bands(count);
  cudaj2k_results* results = nullptr;
  std::cout << R"({"dct_to_codestreams": )"
            << pictures_a_second(count,
                                 [&] {
                                   succeed(cudaj2k_dct_to_codestreams(context, pictures.data(), count, {},
                                                                      codestreams.data(), &results));
                                   cudaj2k_release(results);
                                 })
            << R"(, "dct_to_bands": )"
            << pictures_a_second(
                   count,
                   [&] {
                     succeed(cudaj2k_dct_to_bands(context, pictures.data(), count, CUDAJ2K_WAVELET_9_7,
                                                  CUDAJ2K_MEMORY_DEVICE, bands.data(), &results));
                     cudaj2k_release(results);
                   })
            << "}\n";
}

}  // namespace
}  // namespace cudaj2k::bench

int main(int argc, char** argv) try {
  using namespace cudaj2k;
  require(argc == 3, "usage: bench-library FILE PICTURES_IN_A_CALL");
  const std::vector<uint8_t> file = bench::read_file(argv[1]);
  cudaj2k_context* context = nullptr;
  bench::succeed(cudaj2k_open(CUDAJ2K_BACKEND_CUDA, 0, &context));
  if (jpeg::starts_picture(file)) {
    bench::time_blocks(context, file, std::stoul(argv[2]));
  } else {
    bench::time_tensors(context, *open_cuda_device(0), file, std::stoul(argv[2]));
  }
  cudaj2k_close(context);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
