// Carries columns of fields between ranks. One kernel packs all of a rank's messages, and one unpacks them. They work
// in the device's memory if MPI can send from there, and otherwise in pinned host memory.
#pragma once

#include <map>
#include <optional>

#include "core/field.hpp"
#include "core/partition.hpp"
#include "core/world.hpp"

namespace grapes {

/// Up to six fields of one Layout, of any type.
struct Bundle {
  static constexpr int capacity = 6;
  void* origins[capacity];
  int count = 0, word = 0;
  Layout layout;

  template <class T>
  Bundle(const std::vector<Field<T>>& fields);  // NOLINT(*-explicit-*)
};

/// A column of a message that starts at column `first` of the list, and has `count` of them.
struct Stop {
  int i, j, first, count;
};

/// One rank's pieces of a Route, and their columns in turn.
struct Manifest {
  std::vector<Piece> pieces;
  Buffer<const Stop> stops;
};

/// The pieces from `first` up to `last`.
struct Stretch {
  std::size_t first = 0, last = 0;
};

struct Crate;

class Courier {
 public:
  static Courier& of(const Partition& partition);
  explicit Courier(Partition partition) : partition_(std::move(partition)) {}

  struct Plan {
    Manifest sends, receives;
    Stretch beside;  ///< the receives that lie west and east of the rank's own rows
    std::vector<std::shared_ptr<Crate>> crates;
  };

  /// Fills a halo of that width.
  Plan& halo(int width) { return plan(width); }
  /// Gives each rank the whole domain.
  Plan& everything() { return plan(0); }

  [[nodiscard]] const Partition& partition() const { return partition_; }

 private:
  Plan& plan(int width);

  Partition partition_;
  std::map<int, Plan> plans_;
};

/// A plan under way.
class Delivery {
 public:
  /// Packs `from`, and sends it.
  Delivery(Courier::Plan& plan, const Bundle& from, const Bundle& to);

  /// Unpacks only what lies beside the rank's own rows.
  void finish_rows();
  void finish();

 private:
  void unpack(Stretch pieces);

  Courier::Plan& plan_;
  Bundle to_;
  char* received_;
  Stretch unpacked_;
  std::optional<world::Traffic> traffic_;
};

template <class T>
Bundle::Bundle(const std::vector<Field<T>>& fields) : word(sizeof(T)), layout(fields.front().layout()) {
  for (const Field<T>& field : fields) {
    if (count == capacity || field.layout().stride_j != layout.stride_j)
      throw std::logic_error("these fields cannot travel together");
    origins[count++] = const_cast<std::remove_const_t<T>*>(field.address(0, 0));
  }
}

}  // namespace grapes
