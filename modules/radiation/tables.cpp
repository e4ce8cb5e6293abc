#include "radiation/tables.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <stdexcept>
#include <string_view>

#include "core/constants.hpp"

namespace grapes::radiation {

/// The bytes of tables/rrtm_lw.bin. The build generates the definition.
std::string_view packed_tables();

namespace {

static_assert(std::endian::native == std::endian::little);

/// The matrix called `name`, which must have the given shape. tables/reduce.py describes the format.
std::vector<double> matrix(const std::string& name, int rows, int columns) {
  struct Header {
    char name[16];
    std::int32_t rows, columns;
  } header{};
  for (std::string_view rest = packed_tables(); !rest.empty();) {
    std::memcpy(&header, rest.data(), sizeof header);
    rest.remove_prefix(sizeof header);
    const std::size_t count = static_cast<std::size_t>(header.rows) * header.columns;
    if (name == header.name && rows == header.rows && columns == header.columns) {
      std::vector<float> values(count);
      std::memcpy(values.data(), rest.data(), count * sizeof(float));
      return {values.begin(), values.end()};
    }
    rest.remove_prefix(count * sizeof(float));
  }
  throw std::logic_error(fmt::format("the radiation tables have no {} of {} by {}", name, rows, columns));
}

void append(std::vector<double>& to, const std::vector<double>& more) { to.insert(to.end(), more.begin(), more.end()); }

void append_region(int band, bool upper, std::vector<double>& rows) {
  const Region region(band, upper);
  const int points = g_points_in(band);
  const auto table = [&](const char* name, int count) {
    return matrix(fmt::format("{}/{}", band + 1, name), count, points);
  };

  const char* planck = region.planck != nullptr ? region.planck : (upper ? "fU" : "fL");
  append(rows, *planck == '\0' ? std::vector<double>(points) : table(planck, region.nodes));
  if (region.key_levels > 0) append(rows, table(upper ? "kU" : "kL", region.self_row - region.key_row));
  if (!upper) append(rows, table("self", Region::self_temperatures));
  const std::vector<double> foreign = table("foreign", 4);
  const auto first_foreign = foreign.begin() + (upper ? 2 * points : 0);
  rows.insert(rows.end(), first_foreign, first_foreign + std::ptrdiff_t{region.foreign_temperatures} * points);
  for (int n = 0; n < region.minor_count; ++n) {
    append(rows, table(region.minors[n].table, Region::minor_temperatures * region.nodes));
  }
  for (int n = 0; n < region.halocarbon_count; ++n) append(rows, table(region.halocarbons[n].table, 1));

  for (int row = region.key_row; row < region.end_row; ++row) {
    for (int n = 0; n < std::ssize(region.tuning) && region.tuning[n] > 0; ++n) {
      rows[row * points + region.first_tuned + n] *= region.tuning[n];
    }
  }
}

}  // namespace

std::vector<double> gas_rows(int band) {
  std::vector<double> rows;
  append_region(band, false, rows);
  append_region(band, true, rows);
  return rows;
}

std::vector<double> band_rows() {
  constexpr double edges[bands + 1] = {10,   350,  500,  630,  700,  820,  980,  1080, 1180,
                                       1390, 1480, 1800, 2080, 2250, 2380, 2600, 3250};  // 1/cm
  std::vector<double> rows = matrix("wvn/totplnk", BandRows::planck_nodes, bands);       // W/(cm2 sr cm-1)
  for (std::size_t n = 0; n < rows.size(); ++n)
    rows[n] *= constants::pi * 1e4 * (edges[n % bands + 1] - edges[n % bands]);
  append(rows, matrix("cld/absliq1", BandRows::liquid_nodes, bands));
  append(rows, matrix("cld/absice3", BandRows::ice_nodes, bands));
  return rows;
}

template <class Real>
ReferenceAtmosphere<Real>::ReferenceAtmosphere() {
  std::vector<double> values = matrix("ref/preflog", 1, reference_levels);
  append(values, matrix("ref/tref", 1, reference_levels));
  const std::vector<double> chi = matrix("ref/chi_mls", o2 + 1, reference_levels);
  append(values, chi);
  for (int mixture = 0; mixture < mixtures; ++mixture) {
    const auto [a, b] = gases_of(mixture);
    for (int r = 0; r < reference_levels; ++r)
      values.push_back(chi[a * reference_levels + r] / chi[b * reference_levels + r]);
  }
  values_ = to_device("rrtm::reference_atmosphere", std::vector<Real>(values.begin(), values.end()));
}

template class ReferenceAtmosphere<float>;
template class ReferenceAtmosphere<double>;

}  // namespace grapes::radiation
