#include "core/courier.hpp"

#include "core/launch.hpp"

namespace grapes {

/// The buffers of one delivery: what is sent, and then what is received.
struct Crate {
  Kokkos::View<char*, Device> device;
  Kokkos::View<char*, PinnedSpace> pinned;

  char* holding(std::size_t bytes) {
    const auto grow = [&](auto& view) {
      if (view.size() < bytes) {
        fence();
        view = std::decay_t<decltype(view)>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "halo::messages"), bytes);
      }
      return view.data();
    };
    return world::takes_device_memory() ? grow(device) : grow(pinned);
  }
};

namespace {

int levels_of(const Bundle& bundle) { return bundle.layout.cells.nz + bundle.layout.vertical_halo; }
std::size_t column_bytes(const Bundle& bundle) {
  return std::size_t{1} * bundle.count * levels_of(bundle) * bundle.word;
}

/// A message is [field][level][column].
template <class Word, bool Packing>
struct Carry {
  Bundle bundle;
  Buffer<const Stop> stops;
  Word* buffer;
  int first_stop, levels;

  [[nodiscard]] GRAPES_INLINE Word* in_field(const Stop& stop, int field, int k) const {
    return static_cast<Word*>(bundle.origins[field]) +
           (stop.j * bundle.layout.stride_j + k * bundle.layout.stride_k + stop.i);
  }
  [[nodiscard]] GRAPES_INLINE Word* in_message(const Stop& stop, int n, int field, int k) const {
    return buffer + (std::int64_t{stop.first} * bundle.count * levels + std::int64_t{field * levels + k} * stop.count +
                     (n - stop.first));
  }

  GRAPES_INLINE void operator()(int column, int field, int k) const {
    const int n = first_stop + column;
    const Stop stop = stops(n);
    Packing ? *in_message(stop, n, field, k) = *in_field(stop, field, k)
            : *in_field(stop, field, k) = *in_message(stop, n, field, k);
  }

  /// The same for a row of a piece, which a CPU copies in one go.
  void row(int n, int length, int field, int k) const {
    Word *const held = in_field(stops(n), field, k), *const packed = in_message(stops(n), n, field, k);
    Packing ? std::copy_n(held, length, packed) : std::copy_n(packed, length, held);
  }
};

/// Moves the pieces from `first` up to `last`.
template <class Word, bool Packing>
void carry_words(const Manifest& manifest, std::size_t first, std::size_t last, const Bundle& bundle, char* buffer) {
  const int levels = levels_of(bundle);
  int start = 0, end = 0;
  for (std::size_t n = 0; n < last; ++n) {
    end += manifest.pieces[n].block.nx * manifest.pieces[n].block.ny;
    if (n < first) start = end;
  }
  if (start == end) return;
  const Carry<Word, Packing> kernel{bundle, manifest.stops, reinterpret_cast<Word*>(buffer), start, levels};
  const Label label{Packing ? "halo::pack" : "halo::unpack", 2 * sizeof(Word)};
  const Extent box{end - start, bundle.count, levels};
  if constexpr (on_gpu) {
    for_each_cell(label, box, kernel);
  } else {
    for_each_task(label.spread(box, {bundle.count, 1, 1}), bundle.count, 1, [&](int field, int /*worker*/) {
      for (std::size_t piece = first, n = start; piece < last; ++piece) {
        const Block& block = manifest.pieces[piece].block;
        for (int j = 0; j < block.ny; ++j, n += block.nx) {
          for (int k = 0; k < levels; ++k) kernel.row(static_cast<int>(n), block.nx, field, k);
        }
      }
    });
  }
}

template <bool Packing>
void carry(const Manifest& manifest, std::size_t first, std::size_t last, const Bundle& bundle, char* buffer) {
  const auto move = bundle.word == 4 ? carry_words<std::uint32_t, Packing> : carry_words<std::uint64_t, Packing>;
  move(manifest, first, last, bundle, buffer);
}

Manifest manifest_of(std::vector<Piece> pieces) {
  std::vector<Stop> stops;
  for (const auto& [rank, b] : pieces) {
    const int first = static_cast<int>(stops.size()), count = b.nx * b.ny;
    for (int n = 0; n < count; ++n) stops.push_back({b.i + n % b.nx, b.j + n / b.nx, first, count});
  }
  return {std::move(pieces), to_device("halo::stops", stops)};
}

std::vector<world::Message> messages(const Manifest& manifest, char* buffer, std::size_t bytes_a_column) {
  std::vector<world::Message> list;
  for (const auto& [rank, b] : manifest.pieces) {
    list.push_back({buffer, bytes_a_column * b.nx * b.ny, rank});
    buffer += list.back().bytes;
  }
  return list;
}

}  // namespace

Courier& Courier::of(const Partition& partition) {
  static std::map<Partition, Courier> all;
  if (all.empty()) Kokkos::push_finalize_hook([] { all.clear(); });
  return all.try_emplace(partition, partition).first->second;
}

Courier::Plan& Courier::plan(int width) {
  if (const auto known = plans_.find(width); known != plans_.end()) return known->second;
  const int rank = world::rank();
  Route route = partition_.route(rank, [&](int other) {
    const Block b = partition_.block(other);
    return width == 0 ? Block{0, 0, partition_.x.cells(), partition_.y.cells()}
                      : Block{b.i - width, b.j - width, b.nx + 2 * width, b.ny + 2 * width};
  });
  Stretch beside;
  if (width > 0) {
    // The piece that holds the rank's own columns stays where it is.
    for (Piece& piece : route.receives) piece.block.i -= width, piece.block.j -= width;
    const auto has_row_0 = [](const Piece& p) { return p.block.j <= 0 && p.block.j + p.block.ny > 0; };
    const auto stays = [&](const Piece& p) { return has_row_0(p) && p.block.i <= 0 && p.block.i + p.block.nx > 0; };
    const auto own = std::find_if(route.receives.begin(), route.receives.end(), stays);
    const auto is_own = [&](const Piece& p) { return p.rank == rank; };
    auto sent = std::find_if(route.sends.begin(), route.sends.end(), is_own);
    route.sends.erase(sent + std::count_if(route.receives.begin(), own, is_own));
    route.receives.erase(own);
    // The pieces are in rows, from south to north.
    beside.first = std::find_if(route.receives.begin(), route.receives.end(), has_row_0) - route.receives.begin();
    beside.last = beside.first + std::count_if(route.receives.begin(), route.receives.end(), has_row_0);
  }
  return plans_[width] = {manifest_of(route.sends), manifest_of(route.receives), beside};
}

Delivery::Delivery(Courier::Plan& plan, const Bundle& from, const Bundle& to) : plan_(plan), to_(to) {
  auto crate = std::find_if(plan.crates.begin(), plan.crates.end(), [](const auto& c) { return c.use_count() == 1; });
  if (crate == plan.crates.end()) crate = plan.crates.insert(crate, std::make_shared<Crate>());
  const std::size_t each = column_bytes(from), outward = each * plan.sends.stops.size();
  char* const sent = (*crate)->holding(outward + each * plan.receives.stops.size());
  received_ = sent + outward;
  carry<true>(plan.sends, 0, plan.sends.pieces.size(), from, sent);
  fence();
  traffic_.emplace(*crate, messages(plan.receives, received_, each), messages(plan.sends, sent, each));
}

void Delivery::unpack(Stretch pieces) {
  traffic_->wait(pieces.first, pieces.last);
  carry<false>(plan_.receives, pieces.first, pieces.last, to_, received_);
}

void Delivery::finish_rows() { unpack(unpacked_ = plan_.beside); }

void Delivery::finish() {
  unpack({0, unpacked_.first});
  unpack({unpacked_.last, plan_.receives.pieces.size()});
  traffic_->wait();
}

}  // namespace grapes
