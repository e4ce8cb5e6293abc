#include "io/atmosphere.hpp"

namespace grapes::io {

void hold_boundary(Atmosphere& atmosphere) {
  const Weather& w = atmosphere.weather;
  std::vector<const Array*> fields{&w.u, &w.v, &w.w, &w.theta, &w.pi};
  for (const Array& water : w.water) fields.push_back(&water);
  const Grid& grid = atmosphere.domain.grid;
  const std::vector<dynamics::RimColumn> rim = dynamics::rim_columns(grid, atmosphere.treatment.dynamics);
  atmosphere.domain.boundary = tabulate(
      {static_cast<int>(rim.size()), dynamics::variables, grid.extent.nz + 1}, [&](int n, int variable, int k) {
        const Array& field = *fields[variable];
        const Extent has = field.extent;
        return rim[n].i < has.nx && rim[n].j < has.ny && k < has.nz ? field(rim[n].i, rim[n].j, k) : 0;
      });
}

}  // namespace grapes::io
