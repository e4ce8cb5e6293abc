// The copies of a host that keeps its own fields, and lends them to the device for each call.
#pragma once

#include <vector>

#include "core/field.hpp"
#include "core/label.hpp"

namespace grapes::verification {

/// The buffers that a call reads, writes, or both.
struct Cargo {
  using Bytes = Kokkos::View<char*, Device::memory_space, Kokkos::MemoryUnmanaged>;
  struct Item {
    Bytes device;
    bool in, out;
  };
  std::vector<Item> items;

  template <class T>
  void add(const Field<T>& field, bool in, bool out) {
    items.push_back({Bytes(reinterpret_cast<char*>(field.view().data()), field.view().size() * sizeof(T)), in, out});
  }
};

/// A copy of some cargo on the host, in pageable or in pinned memory. On a CPU the host's fields are the device's, and
/// nothing is copied.
template <class Space>
class Link {
 public:
  explicit Link(Cargo cargo) : cargo_(on_gpu ? std::move(cargo) : Cargo()) {
    for (const Cargo::Item& item : cargo_.items) {
      host_.emplace_back(Kokkos::view_alloc(Kokkos::WithoutInitializing, "link::host"), item.device.size());
    }
    take_over();
  }

  /// Makes the host's fields what the device's are now.
  void take_over() const {
    for (std::size_t n = 0; n < host_.size(); ++n) Kokkos::deep_copy(host_[n], cargo_.items[n].device);
  }

  /// Spoils the device's fields, so that a call can succeed only with what is sent.
  void spoil_inputs() const {
    for (const Cargo::Item& item : cargo_.items) {
      if (item.in) Kokkos::deep_copy(item.device, char{0});
    }
  }

  /// Makes the device's fields what the host's are, so that the results that are checked are those that were fetched.
  void hand_back() const {
    for (std::size_t n = 0; n < host_.size(); ++n) Kokkos::deep_copy(cargo_.items[n].device, host_[n]);
  }

  // These two do not wait.
  void send(const Device& queue) const {
    const Region region("send");
    for (std::size_t n = 0; n < host_.size(); ++n) {
      if (cargo_.items[n].in) Kokkos::deep_copy(queue, cargo_.items[n].device, host_[n]);
    }
  }

  void fetch(const Device& queue) const {
    const Region region("fetch");
    for (std::size_t n = 0; n < host_.size(); ++n) {
      if (cargo_.items[n].out) Kokkos::deep_copy(queue, host_[n], cargo_.items[n].device);
    }
  }

 private:
  Cargo cargo_;
  std::vector<Kokkos::View<char*, Space>> host_;
};

}  // namespace grapes::verification
