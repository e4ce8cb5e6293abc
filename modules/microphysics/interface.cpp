// The public class of grapes/microphysics.hpp: from a caller's arrays to the scheme's fields.
#include "core/entry.hpp"
#include "core/loans.hpp"
#include "grapes/microphysics.hpp"
#include "microphysics/screening.hpp"

namespace grapes {
namespace {

/// The scheme finds a cell in all of these by one offset.
bool share_a_layout(const Wsm6Arrays& a) {
  const std::initializer_list<ArrayIn> others{a.qv, a.qc, a.qi, a.qr, a.qs, a.qg, a.rho, a.p, a.dz};
  return std::all_of(others.begin(), others.end(), [&](const ArrayIn& other) {
    return other.stride == a.t.stride && other.precision == a.t.precision && other.memory == a.t.memory;
  });
}

template <class Real>
class Wsm6Instance final : public detail::Instance {
 public:
  Wsm6Instance(const Patch& patch, const Wsm6Options& options)
      : cells_(cells_of(patch)),
        every_cell_(options.check_every_cell),
        loans_("microphysics", patch),
        scheme_(cells_, {.hail = options.hail}) {}

  void run(const Wsm6Arrays& a, double dt) {
    const auto update = [&](const char* name, const ArrayOut& array) {
      return loans_.update(name, array, Place::centres());
    };
    const auto input = [&](const char* name, const ArrayIn& array) {
      return loans_.input(name, array, Place::centres());
    };
    const auto amount = [&](const char* name, const ArrayOut& array) {
      return loans_.output(name, array, Place::surface(), Need::optional);
    };
    const auto diagnostic = [&](const char* name, const ArrayOut& array) {
      return loans_.output(name, array, Place::centres(), Need::optional);
    };
    loans_.begin(share_a_layout(a) ? Copies::none : Copies::all);
    const microphysics::State<Real> state{update("t", a.t),   update("qv", a.qv), update("qc", a.qc),
                                          update("qi", a.qi), update("qr", a.qr), update("qs", a.qs),
                                          update("qg", a.qg)};
    const microphysics::Air<Real> air{input("rho", a.rho), input("p", a.p), input("dz", a.dz)};
    const microphysics::Precipitation<Real> fallen{amount("precip", a.precip), amount("snow", a.snow),
                                                   amount("graupel", a.graupel),
                                                   amount("frozen_fraction", a.frozen_fraction)};
    const microphysics::Diagnostics<Real> seen{diagnostic("re_cloud", a.re_cloud), diagnostic("re_ice", a.re_ice),
                                               diagnostic("re_snow", a.re_snow), diagnostic("dbz", a.dbz)};
    loans_.bring();
    microphysics::screen<Real>({state, air}, cells_, every_cell_, faults_);
    scheme_.step(state, air, dt, fallen);
    scheme_.diagnose(state, air, seen);
    fence();
    loans_.give_back();
    fence();
  }

 private:
  Extent cells_;
  bool every_cell_;
  Loans<Real> loans_;
  microphysics::Wsm6<Real> scheme_;
  FaultFlag faults_{"wsm6::faults"};
};

}  // namespace

Wsm6::Wsm6(const Patch& patch, const Wsm6Options& options) : instance_(make_instance<Wsm6Instance>(patch, options)) {}

void Wsm6::run(const Wsm6Arrays& arrays, double dt) { run_instance<Wsm6Instance>(instance_, arrays, dt); }

}  // namespace grapes
