// The GPU's driver. Neighbouring threads take neighbouring columns, so that a warp runs one band's code and reads
// mostly the same table rows. The optics are computed again on the way up, which costs less than keeping them: no
// g-point ever leaves the registers.
#pragma once

#include "radiation/stages.hpp"

namespace grapes::radiation {

template <class Real>
class GpuDriver {
 public:
  GpuDriver(const Problem<Real>& problem, const Arena<Real>& arena) : work_(problem, layers_per_chunk, arena) {}

  [[nodiscard]] int columns_at_once() const { return work_.capacity; }

  void run(const Problem<Real>& problem) const {
    const auto simple = [](const Label& label, Extent box, const auto& kernel) {
      constexpr bool large = std::is_same_v<decltype(kernel), const DescribeLayers<Real>&>;
      launch<large ? 4 : 8>(label, box, kernel, box.ny > 1 ? tile_width : block_size);
    };
    work_.run(problem, simple,
              [&](const Chunk<Real>& chunk) { problem.wants_spectra() ? sweep<true>(chunk) : sweep<false>(chunk); });
  }

 private:
  /// Columns are the fast index, so the whole GPU works on a few bands at a time: all 16 overflow its instruction
  /// cache.
  template <bool Record>
  void sweep(const Chunk<Real>& chunk) const {
    launch<sizeof(Real) == 4 ? 6 : 4>(
        {"rrtm::sweep", work_.sweep_bytes(cloud_cover + 1)}, {chunk.count, chunk.groups, 1},
        Sweep<Real, Record, ComputedOptics<Real>>{chunk, work_.groups, work_.optics, work_.band_table}, tile_width);
  }

  Workings<Real> work_;
};

}  // namespace grapes::radiation
