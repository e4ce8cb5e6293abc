#include "microphysics/wsm6.hpp"

#include <fmt/format.h>

#include <optional>

#include "grapes/error.hpp"
#include "microphysics/diagnostics.hpp"
#include "microphysics/drivers.hpp"
#include "microphysics/ladder.hpp"

namespace grapes::microphysics {
namespace {

template <class Real>
void check_fields(const State<Real>& s, const Air<Real>& air, Extent cells) {
  const std::pair<const char*, const Layout&> fields[] = {
      {"t", s.t.layout()},   {"qv", s.qv.layout()},  {"qc", s.qc.layout()}, {"qi", s.qi.layout()},
      {"qr", s.qr.layout()}, {"qs", s.qs.layout()},  {"qg", s.qg.layout()}, {"rho", air.rho.layout()},
      {"p", air.p.layout()}, {"dz", air.dz.layout()}};
  for (const auto& [name, layout] : fields) {
    require_extent(name, layout, cells);
    if (layout.halo != s.t.layout().halo) throw InputError(fmt::format("the fields {} and t differ in halo", name));
  }
}

/// Moves the amounts in `landed` to the caller's fields, which leaves them zero for the next call.
template <class Real>
void report_precipitation(Extent cells, const LandedFields<Real>& landed, const Precipitation<Real>& out) {
  for_each_cell(
      "wsm6::precipitation", cells.surface(), KOKKOS_LAMBDA(int i, int j, int) {
        const Real snow = landed.snow(i, j) + landed.ice(i, j), graupel = landed.graupel(i, j);
        const Real total = landed.rain(i, j) + snow + graupel;
        if (out.total.present()) out.total(i, j) = total;
        if (out.snow.present()) out.snow(i, j) = snow;
        if (out.graupel.present()) out.graupel(i, j) = graupel;
        if (out.frozen_fraction.present()) out.frozen_fraction(i, j) = (snow + graupel) / (total + Real(1e-12));
        landed.ice(i, j) = landed.rain(i, j) = landed.snow(i, j) = landed.graupel(i, j) = 0;
      });
}

}  // namespace

template <class Real>
struct Wsm6<Real>::Workspace {
  struct Tuned {
    Survey<Real> survey;
    std::conditional_t<on_gpu, StageDriver<Real>, PackDriver<Real>> driver;
    Tuned(Extent cells, const Arena<Real>& arena) : survey(cells), driver(cells, arena) {}
  };
  std::optional<Tuned> tuned;
  std::optional<UntunedDriver<Real>> untuned;
  LandedFields<Real> landed;

  explicit Workspace(const Layout& surface)
      : landed{{"wsm6::landed_ice", surface},
               {"wsm6::landed_rain", surface},
               {"wsm6::landed_snow", surface},
               {"wsm6::landed_graupel", surface}} {}
};

template <class Real>
Wsm6<Real>::Wsm6(Extent cells, Options options, const Arena<Real>& arena) : cells_(cells), options_(options) {
  if (cells.nz < fewest_levels || cells.nz > most_levels)
    throw InputError(fmt::format("WSM6 takes {} to {} levels, not {}", fewest_levels, most_levels, cells.nz));
  workspace_ = std::make_unique<Workspace>(Layout::surface(cells));
  if (options.variant == Variant::tuned) {
    workspace_->tuned.emplace(cells, arena);
  } else {
    workspace_->untuned.emplace(cells, is_staged(options.variant));
  }
}

template <class Real>
Wsm6<Real>::~Wsm6() = default;

template <class Real>
void Wsm6<Real>::step(const State<Real>& state, const Air<Real>& air, double dt, const Precipitation<Real>& fallen) {
  if (!(dt > 0 && dt <= constants::seconds_per_day)) {
    throw InputError(fmt::format("WSM6 takes a step of more than 0 and at most 86400 s, not {}", dt));
  }
  check_fields(state, air, cells_);
  for (const Field<Real>* field : {&fallen.total, &fallen.snow, &fallen.graupel, &fallen.frozen_fraction}) {
    if (field->present()) require_extent("for precipitation", field->layout(), cells_.surface());
  }
  const int count = std::max(1, static_cast<int>(std::lround(dt / 120)));
  const SubStep<Real> first{
      Hydrometeors<Real>(options_.hail), static_cast<Real>(dt / count), cells_.nz, 0, count, options_.rain_flush};
  const Fields<Real> fields(state, air);

  const Region region("microphysics");
  if (const auto& tuned = workspace_->tuned) {
    tuned->survey.run(fields, cells_);
    tuned->driver.run(fields, tuned->survey, first, workspace_->landed);
  } else {
    workspace_->untuned->run(fields, first, workspace_->landed);
  }
  report_precipitation(cells_, workspace_->landed, fallen);
}

template <class Real>
void Wsm6<Real>::diagnose(const State<Real>& state, const Air<Real>& air, const Diagnostics<Real>& diagnostics) const {
  check_fields(state, air, cells_);
  bool wanted = false;
  for (const Field<Real>* field :
       {&diagnostics.re_cloud, &diagnostics.re_ice, &diagnostics.re_snow, &diagnostics.dbz}) {
    if (field->present()) require_extent("for a diagnostic", field->layout(), cells_), wanted = true;
  }
  if (!wanted) return;
  for_each_strip("wsm6::diagnostics", cells_,
                 Diagnose<Real>{state, air, diagnostics, Hydrometeors<Real>(options_.hail)});
}

template class Wsm6<float>;
template class Wsm6<double>;

}  // namespace grapes::microphysics
