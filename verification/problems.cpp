#include "verification/problems.hpp"

namespace grapes::verification {

Arrays pick_columns(const Arrays& arrays, int nx, int ny, const std::function<std::int64_t(std::int64_t)>& source) {
  std::vector<std::int64_t> sources(std::int64_t{nx} * ny);
  for (std::int64_t n = 0; n < std::ssize(sources); ++n) sources[n] = source(n);
  Arrays picked;
  for (const auto& entry : arrays) {
    const Array& from = entry.second;
    picked[entry.first] = tabulate({nx, ny, from.extent.nz}, [&](int i, int j, int k) {
      return from.values[k * from.extent.columns() + sources[std::int64_t{j} * nx + i]];
    });
  }
  return picked;
}

}  // namespace grapes::verification
