#include "cuda/tensor/format.h"

#include <cmath>

#include "cuda/codestream/limits.h"

namespace cudaj2k::tensor {
namespace {

/// Added to a small number, it leaves that rounded in the low bits, in two's complement.
constexpr double kIntegerRounder = 0x1.8p23;

/// The matrix and alpha clip at 1. This brings any code below that, and being a power of two leaves it exact.
constexpr float kCodeUnit = 0x1p-16F;

void check_statistics(const std::vector<double>& values, const char* name, int channels) {
  require(std::ssize(values) == channels, name, " needs a value for each of the ", channels,
          " channels, but has ", values.size());
  for (const double value : values)
    require(std::abs(value) <= std::numeric_limits<float>::max(), name, " must be finite");
}

/// Grey and RGB keep their codes. All else becomes full-range RGB or luma, at the first channel's depth.
bool keeps_codes(const Source& source, int channel_count) {
  const ColourSpace space = source.encoding.space;
  return !source.xyz && (space == ColourSpace::grey || (space == ColourSpace::rgb && channel_count > 1));
}

/// Where a channel's codes come from, and their depth and sign.
ChannelInfo channel_of(const Source& source, int c, int channel_count) {
  const ChannelInfo& first = source.channels[0];
  if (c == 3 && source.channels[3].source.component >= 0) return source.channels[3];
  if (c == 3 || !keeps_codes(source, channel_count))
    return {{}, first.depth, first.is_signed && source.encoding.space != ColourSpace::ycbcr && !source.xyz};
  return source.encoding.space == ColourSpace::grey ? first : source.channels[c];
}

double peak_of(const ChannelInfo& channel) { return std::ldexp(1, channel.depth) - 1; }

ColourRecipe colours_for(const Source& source, int channel_count) {
  ColourRecipe recipe{};
  if (keeps_codes(source, channel_count)) {
    for (int c = 0; c < 3; ++c)
      recipe.matrix[c][source.encoding.space == ColourSpace::grey ? 0 : c] = kCodeUnit;
  } else {
    Encoding from = source.encoding;
    from.full_range = from.full_range || from.space == ColourSpace::rgb;
    Encoding to = from;
    to.space = channel_count == 1 ? ColourSpace::grey : ColourSpace::rgb;
    to.full_range = true;
    to.depths.fill(from.depths[0]);
    recipe = colour_recipe(from, to, source.xyz);
  }
  recipe.alpha_unit = kCodeUnit;
  return recipe;
}

bool needs_matrix(const Source& source, int channel_count) {
  return !keeps_codes(source, channel_count) ||
         (source.encoding.space == ColourSpace::grey && channel_count > 1);
}

/// How many codes a value of 1 stands for, when it comes to be normalised.
double codes_in_one(const Source& source, int c, int channel_count) {
  const bool is_share =
      c == 3 ? source.channels[3].source.component < 0 : !keeps_codes(source, channel_count);
  if (is_share) return peak_of(source.channels[0]);
  return c == 3 || needs_matrix(source, channel_count) ? 1 / kCodeUnit : 1;
}

TensorRecipe::Channel range_for(const Source& source, const Format& format, int c) {
  const ChannelInfo channel = channel_of(source, c, format.channels);
  double scale = 1;
  double bias = channel.is_signed ? -std::ldexp(1, channel.depth - 1) : 0;
  if (format.normalisation == Normalisation::integer) bias += kIntegerRounder;
  if (format.normalisation >= Normalisation::unit) {
    const bool standard = format.normalisation == Normalisation::mean_std;
    const double deviation = standard ? format.deviation[c] : 1;
    scale = 1 / (peak_of(channel) * deviation);
    bias = standard ? -format.mean[c] / deviation : 0;
  }
  return {static_cast<float>(scale * codes_in_one(source, c, format.channels)), static_cast<float>(bias)};
}

}  // namespace

void Format::check() const {
  require(size.width > 0 && size.height > 0, "the tensor's width and height must not be zero");
  require(channels == 1 || channels == 3 || channels == 4, "a tensor has 1, 3 or 4 channels, not ", channels);
  limits::check_size(size);
  limits::kSamples.check(size.width * size.height * channels);
  require(is_integer(element) == (normalisation == Normalisation::integer), name_of(element),
          is_integer(element) ? " needs" : " does not go with", " the integer normalization");
  if (normalisation != Normalisation::mean_std) return;
  check_statistics(mean, "mean", channels);
  check_statistics(deviation, "std", channels);
  for (const double value : deviation) require(std::abs(value) > 1e-30, "std must not be zero");
}

std::array<int64_t, 4> Format::shape(int64_t items) const {
  if (layout == Layout::nchw) return {items, channels, size.height, size.width};
  return {items, size.height, size.width, channels};
}

std::vector<PicturePlane> Format::planes() const {
  const size_t count = layout == Layout::nchw ? channels : 1;
  const auto pitch = static_cast<uint32_t>(item_bytes() / count / size.height);
  std::vector<PicturePlane> result(count);
  for (size_t p = 0; p < count; ++p)
    result[p] = {p * item_bytes() / count, pitch, pitch, static_cast<uint32_t>(size.height)};
  return result;
}

int Source::channel_count() const {
  return channels[3].source.component >= 0 ? 4 : encoding.space == ColourSpace::grey ? 1 : 3;
}

bool Source::fits(Element element, int channel_count) const {
  for (int c = 0; c < channel_count && is_integer(element); ++c) {
    const ChannelInfo channel = channel_of(*this, c, channel_count);
    const bool has_sign = element == Element::int16;
    if (channel.is_signed ? !has_sign : channel.depth > 8 * bytes_of(element) - (has_sign ? 1 : 0))
      return false;
  }
  return true;
}

Conversion conversion_for(const Source& source, const Format& format, Flip flip) {
  if (!source.fits(format.element, format.channels))
    throw Error(Fault::unsupported, name_of(format.element), " cannot hold its samples");
  Conversion conversion{.sources = {},
                        .colour = colours_for(source, format.channels),
                        .mixes_channels = true,
                        .format = {},
                        .siting = {},
                        .plane_order = {0, 1, 2, 3},
                        .tensor = {format.element,
                                   static_cast<uint8_t>(format.channels),
                                   flip.x,
                                   flip.y,
                                   needs_matrix(source, format.channels),
                                   {}}};
  conversion.format.packing = Packing::tensor;
  conversion.format.item_bytes = bytes_of(format.element);
  conversion.format.planes = format.layout == Layout::nchw ? format.channels : 1;
  const bool luma_will_do = format.channels == 1 && source.encoding.space == ColourSpace::ycbcr;
  for (int c = 0; c < 4; ++c) {
    const bool used = c < format.channels || (c < 3 && !luma_will_do);
    conversion.sources[c] = used ? source.channels[c].source : ChannelSource{Channel::kNeutral};
    if (c < format.channels) conversion.tensor.ranges[c] = range_for(source, format, c);
  }
  return conversion;
}

Region fitted(const Rect& region, Size item, Fit fit, int reduce) {
  Size part = region.size();
  const Size whole_samples{item.width << reduce, item.height << reduce};
  if (fit == Fit::crop && whole_samples.width <= part.width && whole_samples.height <= part.height) {
    part = whole_samples;
  } else if (fit != Fit::resize) {
    part = {std::min(part.width, in_step(item.width, part.height, item.height)),
            std::min(part.height, in_step(item.height, part.width, item.width))};
  }
  return {static_cast<int>(region.x0 + (region.width() - part.width) / 2),
          static_cast<int>(region.y0 + (region.height() - part.height) / 2), static_cast<int>(part.width),
          static_cast<int>(part.height)};
}

}  // namespace cudaj2k::tensor
