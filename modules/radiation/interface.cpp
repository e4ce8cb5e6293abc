// The public class of grapes/radiation.hpp: from a caller's arrays to the scheme's fields.
#include "core/entry.hpp"
#include "core/loans.hpp"
#include "grapes/radiation.hpp"
#include "radiation/rrtm.hpp"

namespace grapes {
namespace {

template <class Real>
class RrtmInstance final : public detail::Instance {
 public:
  RrtmInstance(const Patch& patch, const RrtmOptions& options)
      : rows_(patch.ny),
        options_(options),
        loans_("radiation", patch),
        scheme_(cells_of(patch), {options.overlap, options.cap, options.reference_ozone}) {}

  /// Arrays that cross to a GPU do so in bands: while one is computed, the next is sent and the last is fetched.
  void run(const RrtmArrays& a) {
    loans_.begin();
    const radiation::Inputs<Real> in = inputs(a);
    const radiation::Outputs<Real> out{fluxes("", a.flux_up, a.flux_dn, a.heating),
                                       fluxes("clear_", a.clear_flux_up, a.clear_flux_dn, a.clear_heating)};
    const int step = loans_.cross() ? scheme_.rows_at_once() : rows_;
    const auto band = [&](int first) { return Rows{first, first + step}.within(rows_); };
    loans_.bring(band(0));
    int first = 0;
    for (; first < rows_; first += step) {
      scheme_.start(in, out, band(first));
      loans_.bring(band(first + step));
      loans_.give_back(band(first - step));
      scheme_.finish();
    }
    loans_.give_back(band(first - step));
    fence();
  }

 private:
  radiation::Inputs<Real> inputs(const RrtmArrays& a) {
    const auto either = [](const ArrayIn& one, bool other) { return (one.data != nullptr) != other; };
    if (!either(a.emissivity, a.band_emissivity.data != nullptr))
      throw InputError("radiation: a call needs either the array emissivity or band_emissivity");
    if (!either(a.o3, options_.reference_ozone))
      throw InputError("radiation: a call needs either the array o3 or the option reference_ozone");
    const bool clouds = a.cloud_fraction.data || a.lwp.data || a.iwp.data || a.r_liq.data || a.d_ice.data;
    const Need cloud = clouds ? Need::required : Need::optional;

    const auto layers = [&](const char* name, const ArrayIn& array, Need need = Need::required) {
      return loans_.input(name, array, Place::centres(), need);
    };
    const auto gas = [&](const char* name, const ArrayIn& array, double uniform) {
      return radiation::Gas<Real>{static_cast<Real>(uniform), layers(name, array, Need::optional)};
    };
    const WellMixedGases& g = options_.gases;
    return {layers("p_lay", a.p_lay),
            loans_.input("p_lev", a.p_lev, Place::interfaces()),
            layers("t_lay", a.t_lay),
            loans_.input("t_lev", a.t_lev, Place::interfaces()),
            loans_.input("t_sfc", a.t_sfc, Place::surface()),
            a.emissivity.data ? loans_.input("emissivity", a.emissivity, Place::surface())
                              : loans_.input("band_emissivity", a.band_emissivity, {.layers = radiation::bands}),
            radiation::Gas<Real>{0, layers("h2o", a.h2o)},
            gas("co2", a.co2, g.co2),
            gas("o3", a.o3, 0),
            gas("n2o", a.n2o, g.n2o),
            gas("co", a.co, g.co),
            gas("ch4", a.ch4, g.ch4),
            gas("o2", a.o2, g.o2),
            gas("ccl4", a.ccl4, g.ccl4),
            gas("cfc11", a.cfc11, g.cfc11),
            gas("cfc12", a.cfc12, g.cfc12),
            gas("cfc22", a.cfc22, g.cfc22),
            layers("cloud_fraction", a.cloud_fraction, cloud),
            layers("lwp", a.lwp, cloud),
            layers("iwp", a.iwp, cloud),
            layers("r_liq", a.r_liq, cloud),
            layers("d_ice", a.d_ice, cloud),
            layers("col_dry", a.col_dry, Need::optional)};
  }

  radiation::Fluxes<Real> fluxes(const std::string& sky, const ArrayOut& up, const ArrayOut& down,
                                 const ArrayOut& heating) {
    return {loans_.output(sky + "flux_up", up, Place::interfaces(), Need::optional),
            loans_.output(sky + "flux_dn", down, Place::interfaces(), Need::optional),
            loans_.output(sky + "heating", heating, Place::centres(), Need::optional)};
  }

  int rows_;
  RrtmOptions options_;
  Loans<Real> loans_;
  radiation::Rrtm<Real> scheme_;
};

}  // namespace

Rrtm::Rrtm(const Patch& patch, const RrtmOptions& options) : instance_(make_instance<RrtmInstance>(patch, options)) {}

void Rrtm::run(const RrtmArrays& arrays) { run_instance<RrtmInstance>(instance_, arrays); }

}  // namespace grapes
