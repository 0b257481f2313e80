// One frame that claims a huge or odd format may just be damaged. A few in a row mean that the stream cannot
// play.
#pragma once

namespace cudaj2k {

class Patience {
 public:
  /// Counts a failure.
  bool runs_out() { return ++failures_in_a_row_ > kMostFailuresInARow; }
  void renew() { failures_in_a_row_ = 0; }

 private:
  static constexpr int kMostFailuresInARow = 3;

  int failures_in_a_row_ = 0;
};

}  // namespace cudaj2k
