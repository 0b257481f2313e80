// A frame on its way through a batch.
#pragma once

#include <span>

#include "cuda/codestream/error.h"
#include "cuda/device/device.h"

namespace cudaj2k {

template <class Request, class Outcome>
struct Task {
  Request request;
  Outcome outcome;
};

/// Runs a batch. If the device fails, so does every task.
template <class Task, class Body>
void run_guarded(std::span<Task* const> tasks, Queue& queue, const Body& body) {
  try {
    body();
    queue.enter(Phase::none);
  } catch (const std::exception& failure) {
    for (Task* task : tasks) task->outcome.error = Error::from(failure);
    try {
      queue.finish(false);    // The caller is about to free what queued copies still use.
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report
    }
  }
}

}  // namespace cudaj2k
