#include "miniapp/recorder.hpp"

#include <sched.h>

#include <mutex>

#include "core/world.hpp"

namespace grapes::miniapp {
namespace {

/// OpenMP may have bound the main thread to one core, and a new thread would be bound to the same one.
cpu_set_t cores_of_the_run() {
  cpu_set_t all{};
  std::mutex mutex;
  for_each_host_row(CPU_SETSIZE, [&](int) {
    cpu_set_t own{};
    sched_getaffinity(0, sizeof own, &own);
    const std::lock_guard lock(mutex);
    CPU_OR(&all, &all, &own);
  });
  return all;
}

}  // namespace

void Recorder::record(Model& model, bool last) {
  if (recorded_step_ == model.steps()) return;
  wait();
  recorded_step_ = model.steps();
  const auto write = [this](const Model::Snapshot& weather) {
    atmosphere_.weather = {};  // two need not fit side by side
    atmosphere_.weather = weather();
    file_.append(atmosphere_);
  };
  if (last || world::ranks() > 1) return write([&] { return model.weather(); });  // only this thread may send
  static const cpu_set_t cores = cores_of_the_run();
  writing_ = std::async(std::launch::async, [write, snapshot = model.snapshot()] {
    sched_setaffinity(0, sizeof cores, &cores);
    write(snapshot);
  });
}

void Recorder::wait() {
  if (writing_.valid()) writing_.get();
}

bool Recorder::finish() {
  wait();
  if (recorded_step_) file_.commit();
  return recorded_step_.has_value();
}

}  // namespace grapes::miniapp
