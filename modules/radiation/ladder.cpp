#include "radiation/ladder.hpp"

#include "core/plain_launch.hpp"
#include "radiation/stages.hpp"

namespace grapes::radiation {
namespace {

/// Optical depths and Planck fractions in memory. In double they are 2.4 kB for a layer, hence the chunks.
template <class Real>
struct StoredOptics {
  Kokkos::View<Optics<Real>***, Kokkos::LayoutLeft, Device> values;  // (column, layer, group)

  GRAPES_INLINE Optics<Real> operator()(const Chunk<Real>& /*chunk*/, const Group& /*group*/, int column, int number,
                                        int k) const {
    return values(column, k, number);
  }
};

template <class Real>
struct StoreOptics : Chunk<Real> {
  Buffer<Group> group_list;
  ComputedOptics<Real> computed;
  StoredOptics<Real> stored;

  KOKKOS_FUNCTION void operator()(int column, int k, int number) const {
    stored.values(column, k, number) = computed(*this, group_list(number), column, number, k);
  }
};

/// A kernel whose box has only two real dimensions, so that no tile is half empty.
template <class Kernel>
struct Flat {
  Kernel kernel;
  bool middle;  // the box is flat in its second dimension, and not in its third

  KOKKOS_FUNCTION void operator()(int a, int b) const { kernel(a, middle ? 0 : b, middle ? b : 0); }
};

template <class Kernel>
void launch_plainly(const Label& label, Extent box, const Kernel& kernel) {
  if (box.ny > 1 && box.nz > 1) return for_each_point(label, box, kernel);
  for_each_column(label, {box.nx, box.ny * box.nz, 1}, Flat<Kernel>{kernel, box.ny == 1});
}

}  // namespace

template <class Real>
struct UntunedDriver<Real>::Workspace {
  Workings<Real> work;
  StoredOptics<Real> stored;

  /// A GPU needs many columns at a time, and a CPU few enough for its cache.
  explicit Workspace(const Problem<Real>& problem) : work(problem, on_gpu ? 1'500'000 : 4'000 * workers()) {
    if (is_staged(problem.options.variant))
      stored.values = decltype(stored.values)("rrtm::optics", work.capacity, problem.layers(), work.chunk.groups);
  }

  template <class Source>
  void sweep(const Chunk<Real>& chunk, const Source& source, double bytes) const {
    const auto launch = [&](const auto& kernel) {
      using Kernel = std::decay_t<decltype(kernel)>;
      for_each_column({"rrtm::sweep", bytes}, {chunk.count, chunk.groups, 1}, Flat<Kernel>{kernel, false});
    };
    if (chunk.problem.wants_spectra())
      return launch(Sweep<Real, true, Source>{chunk, work.groups, source, work.band_table});
    launch(Sweep<Real, false, Source>{chunk, work.groups, source, work.band_table});
  }

  void transfer(const Chunk<Real>& chunk) const {
    if (!is_staged(chunk.problem.options.variant)) return sweep(chunk, work.optics, work.sweep_bytes(cloud_cover + 1));
    const int layers = chunk.problem.layers();
    for_each_point({"rrtm::gas_optics", sizeof(Optics<Real>) + sizeof(Real) * cloud_cover / chunk.groups},
                   {chunk.count, layers, chunk.groups}, StoreOptics<Real>{chunk, work.groups, work.optics, stored});
    sweep(chunk, stored, work.sweep_bytes(4) + 2.0 * layers * sizeof(Optics<Real>));
  }
};

template <class Real>
UntunedDriver<Real>::UntunedDriver(const Problem<Real>& problem) : workspace_(std::make_unique<Workspace>(problem)) {}

template <class Real>
UntunedDriver<Real>::~UntunedDriver() = default;

template <class Real>
void UntunedDriver<Real>::run(const Problem<Real>& problem) const {
  workspace_->work.run(
      problem, [](const Label& label, Extent box, const auto& kernel) { launch_plainly(label, box, kernel); },
      [&](const Chunk<Real>& chunk) { workspace_->transfer(chunk); });
}

template class UntunedDriver<float>;
template class UntunedDriver<double>;

}  // namespace grapes::radiation
