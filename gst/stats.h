// The stats property that every element has.
#pragma once

#include <gst/gst.h>

#include <string>

#include "cuda/device/meter.h"

namespace cudaj2k {

inline void install_stats(GObjectClass* klass, guint id, const char* blurb) {
  g_object_class_install_property(
      klass, id, g_param_spec_boxed("stats", "Statistics", blurb, GST_TYPE_STRUCTURE, G_PARAM_READABLE));
}

inline void set_seconds(GstStructure* stats, const Statistics& counted, Phase phase) {
  const auto index = static_cast<size_t>(phase);
  gst_structure_set(stats, (std::string(kPhaseNames.at(index)) + "-seconds").c_str(), G_TYPE_DOUBLE,
                    counted.seconds.at(index), nullptr);
}

/// The fields that an element without a backend has too.
inline GstStructure* basic_stats(const Statistics& counted) {
  GstStructure* stats = gst_structure_new("stats", "frames", G_TYPE_UINT64, counted.frames, "errors",
                                          G_TYPE_UINT64, counted.errors, nullptr);
  set_seconds(stats, counted, Phase::parse);
  return stats;
}

inline GstStructure* backend_stats(const Statistics& counted) {
  GstStructure* stats = basic_stats(counted);
  const double mean_batch = static_cast<double>(counted.batched_frames) /
                            static_cast<double>(std::max<uint64_t>(counted.batches, 1));
  for (size_t phase = 0; phase < kPhaseNames.size(); ++phase)
    set_seconds(stats, counted, static_cast<Phase>(phase));
  gst_structure_set(stats, "mean-batch", G_TYPE_DOUBLE, mean_batch, nullptr);
  for (const auto& [name, count] : {std::pair<const char*, guint64>{"batches", counted.batches},
                                    {"largest-batch", counted.largest_batch},
                                    {"gpu-bytes", counted.memory.device},
                                    {"peak-gpu-bytes", counted.peak_memory.device},
                                    {"host-bytes", counted.memory.host},
                                    {"peak-host-bytes", counted.peak_memory.host}})
    gst_structure_set(stats, name, G_TYPE_UINT64, count, nullptr);
  return stats;
}

}  // namespace cudaj2k
