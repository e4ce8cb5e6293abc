#include "radiation/rrtm.hpp"

#include <fmt/format.h>

#include <optional>

#include "grapes/error.hpp"
#include "radiation/ladder.hpp"
#if GRAPES_GPU
#include "radiation/gpu_driver.hpp"
#else
#include "radiation/cpu_driver.hpp"
#endif

namespace grapes::radiation {
namespace {

#if GRAPES_GPU
template <class Real>
using Driver = GpuDriver<Real>;
#else
template <class Real>
using Driver = CpuDriver<Real>;
#endif

/// One input, and what is asked of it.
template <class Real>
struct Argument {
  const char* name;
  const ConstField<Real>& field;
  bool required;
  Extent extent;
  const char* rule = "be finite";
};

/// In the order of `Input`.
template <class Real>
std::array<Argument<Real>, static_cast<int>(Input::col_dry) + 1> arguments(const Inputs<Real>& in, Extent cells) {
  const bool clouds = in.cloud_fraction.present();
  const Extent by_band{cells.nx, cells.ny, in.emissivity.layout().cells.nz == 1 ? 1 : bands};
  const char* positive = "be finite and positive";
  return {{{"h2o", in.h2o.field, false, cells},
           {"co2", in.co2.field, false, cells},
           {"o3", in.o3.field, false, cells},
           {"n2o", in.n2o.field, false, cells},
           {"co", in.co.field, false, cells},
           {"ch4", in.ch4.field, false, cells},
           {"o2", in.o2.field, false, cells},
           {"ccl4", in.ccl4.field, false, cells},
           {"cfc11", in.cfc11.field, false, cells},
           {"cfc12", in.cfc12.field, false, cells},
           {"cfc22", in.cfc22.field, false, cells},
           {"p_lay", in.p_lay, true, cells, "be finite and positive, and fall with height in step with p_lev"},
           {"p_lev", in.p_lev, true, cells, "be finite and not negative, and fall with height"},
           {"t_lay", in.t_lay, true, cells, positive},
           {"t_lev", in.t_lev, true, cells, positive},
           {"t_sfc", in.t_sfc, true, cells.surface(), positive},
           {"emissivity", in.emissivity, true, by_band, "lie between 0 and 1"},
           {"cloud_fraction", in.cloud_fraction, false, cells},
           {"lwp", in.lwp, clouds, cells},
           {"iwp", in.iwp, clouds, cells},
           {"r_liq", in.r_liq, clouds, cells},
           {"d_ice", in.d_ice, clouds, cells},
           {"col_dry", in.col_dry, false, cells, positive}}};
}

template <class Real>
void check_outputs(const Problem<Real>& problem) {
  for (const Fluxes<Real>* sky : {&problem.out.all_sky, &problem.out.clear_sky}) {
    for (const Field<Real>* field : {&sky->up, &sky->down, &sky->heating}) {
      if (field->present()) require_extent("for a flux or heating rate", field->layout(), problem.cells);
    }
  }
  const auto& spectra = problem.out.spectra.values;
  if (problem.wants_spectra() &&
      (spectra.extent_int(1) <= problem.layers() || spectra.extent_int(3) != problem.cells.columns())) {
    throw InputError("the spectra were allocated for another grid or without the cap");
  }
}

}  // namespace

template <class Real>
struct Rrtm<Real>::Workspace {
  Problem<Real> problem;
  std::optional<Driver<Real>> tuned;
  std::optional<UntunedDriver<Real>> untuned;

  Workspace(Extent cells, Options options, const Arena<Real>& arena)
      : problem{{}, {}, {}, FaultFlag("rrtm::faults"), cells, options} {
    if (options.variant == Variant::tuned) {
      tuned.emplace(problem, arena);
    } else {
      untuned.emplace(problem);
    }
  }
};

template <class Real>
Rrtm<Real>::Rrtm(Extent cells, Options options, const Arena<Real>& arena) {
  if (cells.nx < 1 || cells.ny < 1 || cells.nz < 1 || cells.nz > 256) {
    throw InputError(fmt::format("RRTM takes columns of 1 to 256 layers, not {}x{}x{}", cells.nx, cells.ny, cells.nz));
  }
  workspace_ = std::make_unique<Workspace>(cells, options, arena);
}

template <class Real>
Rrtm<Real>::~Rrtm() = default;

template <class Real>
void Rrtm<Real>::start(const Inputs<Real>& inputs, const Outputs<Real>& outputs, Rows rows) {
  Problem<Real> problem = workspace_->problem;
  problem.in = inputs;
  problem.out = outputs;
  rows = rows.within(problem.cells.ny);
  problem.first_column = rows.first * problem.cells.nx, problem.last_column = rows.last * problem.cells.nx;
  for (const Argument<Real>& argument : arguments(inputs, problem.cells)) {
    if (argument.required || argument.field.present())
      require_extent(argument.name, argument.field.layout(), argument.extent);
  }
  check_outputs(problem);

  const grapes::Region region("radiation");
  workspace_->tuned ? workspace_->tuned->run(problem) : workspace_->untuned->run(problem);
}

template <class Real>
void Rrtm<Real>::finish() {
  const Problem<Real>& problem = workspace_->problem;
  if (const auto fault = problem.faults.take()) {
    const Argument<Real> bad = arguments(problem.in, problem.cells)[fault->cause];
    throw InputError(fmt::format("radiation: {} in column ({}, {}) at layer {} must {}", bad.name, fault->i, fault->j,
                                 fault->k, bad.rule));
  }
}

template <class Real>
int Rrtm<Real>::rows_at_once() const {
  const Extent cells = workspace_->problem.cells;
#if GRAPES_GPU
  if (workspace_->tuned) return std::max(workspace_->tuned->columns_at_once() / cells.nx, 1);
#endif
  return cells.ny;
}

template class Rrtm<float>;
template class Rrtm<double>;

}  // namespace grapes::radiation
