#include "cuda/plan/selection.h"

#include "cuda/codestream/limits.h"
#include "cuda/codestream/tiles.h"

namespace cudaj2k {
namespace {

/// Both edges round up on the canvas, as the standard has it for the whole picture (T.800, B.5).
Rect window_of(const Rect& pixels, const Rect& region, int reduce) {
  const Rect reduced = pixels.reduced(reduce);
  return region.moved(pixels.x0, pixels.y0).reduced(reduce).moved(-reduced.x0, -reduced.y0);
}

void check_limits(const Header& header, const View& view, Size picture) {
  header.check_decodable();
  limits::check_size(picture);
  int64_t decoded = 0;
  for (int c = 0; c < std::ssize(header.canvas.components); ++c) decoded += samples_in(header, view, c);
  limits::kSamples.check(decoded);
  const View written{
      .reduce = 0, .region = {}, .window = {0, 0, picture.width, picture.height}, .scaled = false};
  int64_t stored = 0;
  for (const ChannelInfo& channel : header.channels)
    stored += samples_in(header, written, channel.source.component);
  limits::kSamples.check(stored);
}

}  // namespace

Rect Region::within(Size picture) const {
  const Rect area{x, y, width == 0 ? picture.width : int64_t{x} + width,
                  height == 0 ? picture.height : int64_t{y} + height};
  if (width < 0 || height < 0) throw Error(Fault::request, "the region ", width, 'x', height, " is empty");
  if (area.empty() || area.clipped({0, 0, picture.width, picture.height}) != area) {
    throw Error(Fault::request, "the region ", std::max<int64_t>(area.width(), 0), 'x',
                std::max<int64_t>(area.height(), 0), " at ", x, ',', y, " is outside the ", picture.width,
                'x', picture.height, " picture");
  }
  return area;
}

Size natural_size(const Rect& pixels, const Selection& selection) {
  if (selection.reduce < 0 || selection.reduce > kMaxLevels)
    throw Error(Fault::unsupported, "reduce must be from 0 to ", kMaxLevels);
  if (pixels.empty()) throw Error(Fault::unsupported, "the picture has no samples");
  const Rect window = window_of(pixels, selection.region.within(pixels.size()), selection.reduce);
  if (window.empty())
    throw Error(Fault::request, "the region is empty: reduce=", selection.reduce, " leaves no samples");
  return window.size();
}

Size complete_size(const Rect& pixels, const Selection& selection, std::optional<int64_t> width,
                   std::optional<int64_t> height) {
  if (width && height) return {*width, *height};
  const Size natural = natural_size(pixels, selection);
  if (!width && !height) return natural;
  const Rect region = selection.region.within(pixels.size());
  for (int reduce = selection.reduce; reduce <= kMaxLevels; ++reduce) {
    const Rect window = window_of(pixels, region, reduce);
    if (!window.empty() && (width == window.width() || height == window.height())) return window.size();
  }
  if (width) return {*width, in_step(region.height(), *width, region.width())};
  return {in_step(region.width(), height.value_or(1), region.height()), height.value_or(1)};
}

int fewest_levels(const TileParameters& parameters) {
  int levels = kMaxLevels;
  for (const ComponentParameters& component : parameters.components)
    levels = std::min(levels, component.coding.levels);
  return levels;
}

View choose_view(const Header& header, const Selection& selection, const PictureLayout& layout, int levels) {
  const Rect pixels = header.pixels();
  natural_size(pixels, selection);
  const Rect region = selection.region.within(pixels.size());
  View view{selection.reduce, region, window_of(pixels, region, selection.reduce), true};
  while (view.window.size() != layout.size && view.reduce < levels) {
    const Rect smaller = window_of(pixels, region, view.reduce + 1);
    if (smaller.width() < layout.size.width || smaller.height() < layout.size.height) break;
    view.window = smaller;
    ++view.reduce;
  }
  view.scaled = view.window.size() != layout.size;
  if (!view.scaled)
    view.window = view.window.moved(-(view.window.x0 % layout.grid.x), -(view.window.y0 % layout.grid.y));
  check_limits(header, view, layout.size);
  return view;
}

void check_division(Header& header, const Region& region) {
  const auto [x, y] = header.pixel_step();
  const Rect pixels = header.pixels();
  const Rect part = region.within(pixels.size()).moved(pixels.x0, pixels.y0);
  const Rect tiles = header.canvas.tiles_of({part.x0 * x, part.y0 * y, part.x1 * x, part.y1 * y});
  TileIndex index;
  index.scan(header, tiles);
  index.check_limits(header, tiles);
}

int64_t samples_in(const Header& header, const View& view, int component) {
  const Step step = header.step_of(component);
  return ceil_div(view.window.width(), std::max(step.x, 1)) *
         ceil_div(view.window.height(), std::max(step.y, 1));
}

}  // namespace cudaj2k
