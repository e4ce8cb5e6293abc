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

Arrays join_rows(const std::vector<Arrays>& parts) {
  Arrays whole;
  for (const auto& [name, first] : parts.front()) {
    std::vector<std::pair<const Array*, int>> rows;
    for (const Arrays& part : parts) {
      for (int j = 0; j < part.at(name).extent.ny; ++j) rows.emplace_back(&part.at(name), j);
    }
    whole[name] = tabulate({first.extent.nx, static_cast<int>(rows.size()), first.extent.nz},
                           [&](int i, int j, int k) { return (*rows[j].first)(i, rows[j].second, k); });
  }
  return whole;
}

}  // namespace grapes::verification
