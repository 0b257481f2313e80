#include "cuda/encode/budget.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cuda/codestream/error.h"

namespace cudaj2k::encode {
namespace {

constexpr double kLeastFill = 0.97;
constexpr double kAim = 0.985;

/// Photographs take one or two.
constexpr int kMostAttempts = 96;

}  // namespace

void check_budget(size_t budget, size_t empty_size) {
  if (budget != 0 && budget < empty_size)
    throw Error(Fault::request, "a budget of ", budget,
                " bytes a frame is too small for the headers, which take ", empty_size);
}

BudgetSearch::BudgetSearch(const Coding& coding, size_t empty_size, const SizeCurve& curve)
    : budget_(coding.settings().max_bytes),
      empty_size_(empty_size),
      curve_(curve),
      least_(coding.least_octaves()),
      octaves_(coding.band_count()),
      steered_(octaves_.size()),
      too_fine_(least_ - 1),
      best_(octaves_.size(), kOctavesToNothing) {
  std::ranges::iota(steered_, 0);
  try_steps(octaves_for(payload(kAim * static_cast<double>(budget_))));
}

double BudgetSearch::payload(double size) const {
  return std::max(size - static_cast<double>(empty_size_), 1.0);
}

/// A Catmull-Rom spline through the logarithms of the sizes.
double BudgetSearch::expected(double octaves) const {
  const auto whole = static_cast<int>(octaves);
  const auto at = [&](int i) { return std::log(std::max(curve_[std::min(i, kLanes - 1)], 1U)); };
  const double from = at(whole);
  const double to = at(whole + 1);
  const double from_slope = whole > least_ ? (to - at(whole - 1)) / 2 : to - from;
  const double to_slope = (at(whole + 2) - from) / 2;
  const double t = octaves - whole;
  return std::exp(std::lerp(from, to, t) +
                  t * (1 - t) * std::lerp(from_slope - (to - from), (to - from) - to_slope, t));
}

double BudgetSearch::octaves_for(double bytes) const {
  if (expected(least_) <= bytes) return least_;
  double fine = least_;
  double coarse = kOctavesToNothing;
  while (coarse - fine > 1e-4) (expected((fine + coarse) / 2) > bytes ? fine : coarse) = (fine + coarse) / 2;
  return coarse;
}

/// Otherwise so small a change of step changes the size by less than 3%.
bool BudgetSearch::at_a_jump() const { return fitting_ - too_fine_ < 0.015; }

void BudgetSearch::try_steps(double octaves) {
  tried_ = octaves;
  for (const size_t band : steered_) octaves_[band] = octaves;
}

void BudgetSearch::narrow_steps(size_t size) {
  const double error = payload(static_cast<double>(size)) / expected(tried_);
  const double guess = octaves_for(payload(kAim * static_cast<double>(budget_)) / error);
  // Every third guess halves the range instead, in case the estimates are of no use.
  const bool trusted =
      guess > too_fine_ && guess < fitting_ && attempts_ % 3 != 0 && steered_.size() == octaves_.size();
  const double middle = too_fine_ < least_ ? std::max(least_, fitting_ - 1 - attempts_ / 16.0)
                                           : (too_fine_ + std::min(fitting_, too_fine_ + attempts_)) / 2;
  try_steps(trusted ? guess : middle);
}

void BudgetSearch::narrow_blame() {
  try_steps(fitting_);
  if (guilty_ - innocent_ > 1) {
    for (size_t i = 0; i < (innocent_ + guilty_) / 2; ++i) octaves_[steered_[i]] = too_fine_;
    return;
  }
  steered_.erase(steered_.begin() + static_cast<ptrdiff_t>(innocent_));
  too_fine_ = least_ - 1;
  try_steps(std::max(least_, fitting_ - 0.5));
}

bool BudgetSearch::accept(size_t size) {
  const bool fits = size <= budget_;
  const bool is_full = static_cast<double>(size) >= kLeastFill * static_cast<double>(budget_);
  const bool is_finest = tried_ == least_ && !at_a_jump();
  if (fits && (is_full || is_finest || settled_)) return true;
  if (settled_) throw Error(Fault::request, "no step fits the frame into ", budget_, " bytes");
  if (fits && size > best_size_) std::tie(best_, best_size_) = std::tie(octaves_, size);
  ++attempts_;
  if (at_a_jump()) {
    (fits ? innocent_ : guilty_) = (innocent_ + guilty_) / 2;
  } else {
    (fits ? fitting_ : too_fine_) = tried_;
    innocent_ = 0;
    guilty_ = steered_.size();
  }
  at_a_jump() ? narrow_blame() : narrow_steps(size);
  settled_ = attempts_ == kMostAttempts || steered_.empty();
  if (settled_) octaves_ = best_;
  return false;
}

}  // namespace cudaj2k::encode
