#include "gst/tensor/settings.h"

#include <cmath>

#include "cuda/codestream/limits.h"

namespace cudaj2k::tensor {
namespace {

enum Property : uint8_t {
  kLayout = DecodeSettings::kFirstFreeProperty,
  kNormalisation,
  kMean,
  kDeviation,
  kElement,
  kBatchSize,
  kWidth,
  kHeight,
  kChannels,
  kFit
};

template <class Enum>
constexpr GEnumValue choice(Enum value, const char* nick, const char* meaning) {
  return {static_cast<int>(value), meaning, nick};
}

constexpr std::array<GEnumValue, 3> kLayouts = {
    choice(Layout::nchw, "nchw", "A plane for each channel"),
    choice(Layout::nhwc, "nhwc", "Each pixel's channels together")};
constexpr std::array<GEnumValue, 5> kNormalisations = {
    choice(Normalisation::integer, "integer", "The samples as they are, in uint8, uint16 or int16"),
    choice(Normalisation::raw, "raw", "The samples as floats"),
    choice(Normalisation::unit, "unit", "From 0 to 1, by the real bit depth"),
    choice(Normalisation::mean_std, "mean-std", "As unit, less mean and over std")};
constexpr std::array<GEnumValue, 4> kFloats = {
    choice(Element::float32, "float32", "IEEE single precision"),
    choice(Element::float16, "float16", "IEEE half precision"),
    choice(Element::bfloat16, "bfloat16", "The top half of float32")};
constexpr std::array<GEnumValue, 4> kFits = {
    choice(Fit::resize, "resize", "Resize all of it, whatever its shape"),
    choice(Fit::resize_crop, "resize-crop", "Resize the largest middle part that has the tensor's shape"),
    choice(Fit::crop, "crop", "Take the middle as it is; if that is too small, as resize-crop")};

std::vector<double> read_list(const GValue* array) {
  std::vector<double> numbers(gst_value_array_get_size(array));
  for (guint i = 0; i < numbers.size(); ++i)
    numbers[i] = g_value_get_double(gst_value_array_get_value(array, i));
  return numbers;
}

void write_list(const std::vector<double>& numbers, GValue* array) {
  for (const double number : numbers) {
    GValue item = G_VALUE_INIT;
    g_value_set_double(g_value_init(&item, G_TYPE_DOUBLE), number);
    gst_value_array_append_and_take_value(array, &item);
  }
}

}  // namespace

void Settings::install_properties(GObjectClass* klass) {
  DecodeSettings::install_properties(klass);
  const auto flags = static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY);
  const Options usual;
  const auto choose = [&](Property id, const char* name, const char* blurb, const char* type,
                          const auto& values, auto initial) {
    g_object_class_install_property(
        klass, id,
        g_param_spec_enum(name, name, blurb, g_enum_register_static(type, values.data()),
                          static_cast<int>(initial), flags));
  };
  const auto number = [&](Property id, const char* name, const char* blurb, int least, int most) {
    g_object_class_install_property(klass, id,
                                    g_param_spec_int(name, name, blurb, least, most, least, flags));
  };
  // Infinities are let in, so that they get an error and are not ignored.
  const auto list = [&](Property id, const char* name, const char* blurb) {
    GParamSpec* item =
        g_param_spec_double("value", "value", "For one channel", -HUGE_VAL, HUGE_VAL, 0, flags);
    g_object_class_install_property(klass, id, gst_param_spec_array(name, name, blurb, item, flags));
  };
  choose(kLayout, "layout", "The order of the dimensions", "CudaJ2kLayout", kLayouts, usual.format.layout);
  choose(kNormalisation, "normalization", "How samples become the tensor's values", "CudaJ2kNormalization",
         kNormalisations, usual.format.normalisation);
  choose(kElement, "dtype", "The tensor's float type, unless normalization is integer", "CudaJ2kDtype",
         kFloats, usual.format.element);
  choose(kFit, "fit", "How a picture of another size fills its place", "CudaJ2kFit", kFits, usual.fit);
  list(kMean, "mean", "For mean-std, a value for each channel, as in <0.485,0.456,0.406>");
  list(kDeviation, "std", "For mean-std, a value for each channel, as in <0.229,0.224,0.225>");
  number(kBatchSize, "batch-size", "How many pictures a tensor holds", 1, kMostItems);
  number(kWidth, "width", "The width of each picture in the tensor; 0 follows the source", 0,
         limits::kSide.most);
  number(kHeight, "height", "The height of each picture in the tensor; 0 follows the source", 0,
         limits::kSide.most);
  number(kChannels, "channels", "1 for grey, 3 for RGB or 4 for RGBA; 0 follows the source", 0, 4);
}

void Settings::set_property(guint id, const GValue* value) {
  decoding_.set_property(id, value);
  const std::scoped_lock lock(mutex_);
  Format& format = options_.format;
  if (id == kLayout) format.layout = static_cast<Layout>(g_value_get_enum(value));
  if (id == kNormalisation) format.normalisation = static_cast<Normalisation>(g_value_get_enum(value));
  if (id == kElement) format.element = static_cast<Element>(g_value_get_enum(value));
  if (id == kFit) options_.fit = static_cast<Fit>(g_value_get_enum(value));
  if (id == kMean) format.mean = read_list(value);
  if (id == kDeviation) format.deviation = read_list(value);
  if (id == kBatchSize) options_.batch_size = g_value_get_int(value);
  if (id == kWidth) format.size.width = g_value_get_int(value);
  if (id == kHeight) format.size.height = g_value_get_int(value);
  if (id == kChannels) format.channels = g_value_get_int(value);
}

void Settings::get_property(guint id, GValue* value) const {
  decoding_.get_property(id, value);
  const Options now = options();
  if (id == kLayout) g_value_set_enum(value, static_cast<int>(now.format.layout));
  if (id == kNormalisation) g_value_set_enum(value, static_cast<int>(now.format.normalisation));
  if (id == kElement) g_value_set_enum(value, static_cast<int>(now.format.element));
  if (id == kFit) g_value_set_enum(value, static_cast<int>(now.fit));
  if (id == kMean) write_list(now.format.mean, value);
  if (id == kDeviation) write_list(now.format.deviation, value);
  if (id == kBatchSize) g_value_set_int(value, now.batch_size);
  if (id == kWidth) g_value_set_int(value, static_cast<int>(now.format.size.width));
  if (id == kHeight) g_value_set_int(value, static_cast<int>(now.format.size.height));
  if (id == kChannels) g_value_set_int(value, now.format.channels);
}

Options Settings::options() const {
  const std::scoped_lock lock(mutex_);
  return options_;
}

}  // namespace cudaj2k::tensor
