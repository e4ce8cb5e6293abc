#include "io/wrf.hpp"

#include <fmt/format.h>

#include <numeric>

namespace grapes::io {
namespace {

class WrfReader {
 public:
  explicit WrfReader(const Hdf5Reader& file) : file_(file), n_(wrf_extent(file)) {}

  Gridded read() {
    read_air();
    read_water();
    read_ground();
    read_map();
    return std::move(data_);
  }

 private:
  [[nodiscard]] Array volume(const std::string& name, Extent e, const Range& range = {}) const {
    return file_.checked(name, file_.read_record(name, {e.nz, e.ny, e.nx}, 0), range);
  }
  [[nodiscard]] Array surface(const std::string& name, const Range& range) const {
    return file_.checked(name, file_.read_record(name, {n_.ny, n_.nx}, 0), range);
  }

  /// A perturbation plus its base state.
  [[nodiscard]] Array total(const std::string& perturbation, const std::string& base, Extent e, double scale) const {
    const Array a = volume(perturbation, e), b = volume(base, e);
    return tabulate(e, [&](int i, int j, int k) { return scale * (a(i, j, k) + b(i, j, k)); });
  }

  [[nodiscard]] Array centred(const Array& faces) const {
    const int di = faces.extent.nx - n_.nx, dj = faces.extent.ny - n_.ny, dk = faces.extent.nz - n_.nz;
    return tabulate(n_, [&](int i, int j, int k) { return (faces(i, j, k) + faces(i + di, j + dj, k + dk)) / 2; });
  }

  void read_air() {
    const Array interfaces =
        file_.checked("(PH + PHB)/g", total("PH", "PHB", n_.interfaces(), 1 / constants::gravity), plausible::height);
    data_.height = centred(interfaces);
    data_.terrain = file_.checked("(PH + PHB)/g at the ground", tabulate(n_.surface(), interfaces), plausible::terrain);
    data_.pressure = file_.checked("the pressure P + PB", total("P", "PB", n_, 1), plausible::pressure);
    Array theta = volume("T", n_);
    for (double& value : theta.values) value += 300;
    data_.theta = file_.checked("the potential temperature T + 300", std::move(theta), plausible::theta);
    data_.u = centred(volume("U", n_.x_faces(), plausible::wind));
    data_.v = centred(volume("V", n_.y_faces(), plausible::wind));
    data_.w = centred(volume("W", n_.interfaces(), plausible::wind));
  }

  void read_water() {
    constexpr const char* names[water_classes] = {"QVAPOR", "QCLOUD", "QICE", "QRAIN", "QSNOW", "QGRAUP"};
    std::string missing;
    for (int c = 0; c < water_classes; ++c) {
      const bool stored = c == vapour || file_.has(names[c]);
      data_.water[c] = stored ? volume(names[c], n_, plausible::water) : Array(n_);
      if (!stored) missing += std::string(" ") + names[c];
    }
    if (!missing.empty()) data_.notes.push_back("no" + missing);

    constexpr int wsm3 = 3;
    if (!file_.has_attribute("/", "MP_PHYSICS") || file_.number("/", "MP_PHYSICS") != wsm3) return;
    data_.notes.emplace_back("WSM3's cloud and rain below 0 C taken as ice and snow");
    for (std::size_t cell = 0; cell < data_.theta.values.size(); ++cell) {
      if (data_.theta.values[cell] * exner_of(data_.pressure.values[cell]) >= constants::freezing_point) continue;
      data_.water[cloud_ice].values[cell] += std::exchange(data_.water[cloud_water].values[cell], 0);
      data_.water[snow].values[cell] += std::exchange(data_.water[rain].values[cell], 0);
    }
  }

  void read_ground() {
    if (file_.has("TSK")) {
      data_.skin_temperature = surface("TSK", plausible::temperature);
    } else if (file_.has("T2")) {
      data_.skin_temperature = surface("T2", plausible::temperature);
      data_.notes.emplace_back("skin temperature from T2");
    } else {
      data_.skin_temperature = tabulate(
          n_.surface(), [&](int i, int j, int) { return data_.theta(i, j, 0) * exner_of(data_.pressure(i, j, 0)); });
      data_.notes.emplace_back("skin temperature from the lowest level");
    }
    data_.emissivity = file_.has("EMISS") ? surface("EMISS", plausible::fraction) : Array(n_.surface(), 0.98);
    if (!file_.has("EMISS")) data_.notes.emplace_back("emissivity 0.98");
  }

  /// The model's plane has the file's mean spacing, and each row its mean Coriolis parameter.
  void read_map() {
    double scale = 1;
    if (file_.has("MAPFAC_M")) {
      const Array factor = surface("MAPFAC_M", {0.01, 100});
      scale = std::reduce(factor.values.begin(), factor.values.end()) / static_cast<double>(n_.columns());
    }
    data_.dx = file_.number("/", "DX", plausible::spacing) / scale;
    data_.dy = file_.number("/", "DY", plausible::spacing) / scale;

    const bool given = file_.has("F");
    const Array field = given ? surface("F", plausible::coriolis) : surface("XLAT", {-90, 90, "degrees"});
    data_.coriolis.resize(n_.ny);
    for (int j = 0; j < n_.ny; ++j) {
      for (int i = 0; i < n_.nx; ++i) {
        const double f =
            given ? field(i, j) : 2 * constants::earth_rotation * std::sin(field(i, j) * constants::radians_per_degree);
        data_.coriolis[j] += f / n_.nx;
      }
    }
  }

  const Hdf5Reader& file_;
  Extent n_;
  Gridded data_;
};

}  // namespace

Extent wrf_extent(const Hdf5Reader& file) {
  if (!file.has("T")) file.fail("has no variable T, so it is neither WRF output nor an output of grapes");
  const Shape shape = file.shape("T");
  if (shape.size() != 3 && shape.size() != 4)
    file.fail("T needs the dimensions (Time, bottom_top, south_north, west_east)");
  return {static_cast<int>(shape.rbegin()[0]), static_cast<int>(shape.rbegin()[1]),
          static_cast<int>(shape.rbegin()[2])};
}

Gridded read_wrf(const Hdf5Reader& file) { return WrfReader(file).read(); }

}  // namespace grapes::io
