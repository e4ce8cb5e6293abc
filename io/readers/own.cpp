// The model's own output, as seen at cell centres: for another grid, region or time than that of its restart.
#include <memory>
#include <numeric>

#include "io/readers/readers.hpp"
#include "io/restart.hpp"

namespace grapes::io {

Catalogue open_output(const std::string& path, int time) {
  using Q = Quantity;
  const auto file = std::make_shared<const Hdf5Reader>(path);
  const Extent n = output_extent(*file);
  Catalogue catalogue{.path = path, .times = output_times(*file)};
  catalogue.set_size(n.nx, n.ny, n.nz);
  require_time(path, time, catalogue.times);

  const Array widths = file->checked("restart/dx", file->read("restart/dx", {n.ny}), plausible::spacing);
  catalogue.dx = std::reduce(widths.values.begin(), widths.values.end()) / n.ny;
  catalogue.dy = file->number("restart", "dy", plausible::spacing);
  if (file->has("longitude"))
    catalogue.longitudes = file->read("longitude", {n.nx}).list(),
    catalogue.latitudes = file->read("latitude", {n.ny}).list();

  const std::pair<Quantity, const char*> stored[] = {{Q::theta, "theta"},
                                                     {Q::height, "height"},
                                                     {Q::pressure, "pressure"},
                                                     {Q::mixing_ratio, "qv"},
                                                     {Q::cloud_water, "qc"},
                                                     {Q::cloud_ice, "qi"},
                                                     {Q::rain, "qr"},
                                                     {Q::snow, "qs"},
                                                     {Q::graupel, "qg"},
                                                     {Q::ozone, "ozone"},
                                                     {Q::u, "u"},
                                                     {Q::v, "v"},
                                                     {Q::w, "w"},
                                                     {Q::terrain, "terrain"},
                                                     {Q::skin_temperature, "skin_temperature"},
                                                     {Q::emissivity, "emissivity"}};
  for (const auto& [quantity, name] : stored) {
    if (quantity == Q::ozone && !file->has(name)) continue;
    const Shape shape = quantity < Q::surface_pressure ? Shape{n.nz, n.ny, n.nx} : Shape{n.ny, n.nx};
    catalogue.variables[quantity] = {name, file->text(name, "units"), [=, name = name](const Window& w) {
                                       return file->read_record(name, shape, time, w);
                                     }};
  }
  const Array coriolis = file->read("restart/coriolis", {n.ny});
  catalogue.variables[Q::coriolis] = {
      "restart/coriolis", "s-1", [=](const Window& w) {
        return tabulate({w.nx, w.ny, 1}, [&](int, int j, int) { return coriolis.values[w.j + j]; });
      }};
  return catalogue;
}

}  // namespace grapes::io
