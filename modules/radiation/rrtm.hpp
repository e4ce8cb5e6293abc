// RRTM longwave radiation, in the form of AER's RRTMG_LW v5.0: 16 bands and 140 g-points, with no scattering
// (Mlawer et al. 1997, Iacono et al. 2008).
//
// Columns are independent and have 1 to 256 layers. Layer k lies between interfaces k and k + 1, and interface 0 is
// the ground. The units are the scheme's own.
#pragma once

#include <memory>

#include "core/field.hpp"
#include "radiation/options.hpp"

namespace grapes::radiation {

/// Moles per mole of dry air: a field, or one value for all layers if the field is left out.
template <class Real>
struct Gas {
  Real uniform = 0;
  ConstField<Real> field;
};

/// Negative amounts count as 0. Fractions and particle sizes are clamped to their ranges.
template <class Real>
struct Inputs {
  ConstField<Real> p_lay, p_lev;  ///< hPa, in layers and on interfaces
  ConstField<Real> t_lay, t_lev;  ///< K
  ConstField<Real> t_sfc;         ///< K, a surface field
  ConstField<Real> emissivity;    ///< a surface field for a grey ground, or one level for each band
  Gas<Real> h2o, co2, o3, n2o, co, ch4, o2, ccl4, cfc11, cfc12, cfc22;
  ConstField<Real> cloud_fraction;  ///< optional: without it the sky is clear, and the next four are not needed
  ConstField<Real> lwp, iwp;        ///< g/m2 of liquid and ice in the cloudy part of a layer
  ConstField<Real> r_liq;           ///< µm, 2.5 to 60: effective radius of droplets
  ConstField<Real> d_ice;           ///< µm, 5 to 140: Fu's generalised effective size of crystals
  ConstField<Real> col_dry;         ///< optional, molecules/cm2: replaces the hydrostatic amount of dry air
};

/// Fluxes [W/m2] on interfaces and heating [K/day] in layers. Only the fields that are allocated are written.
template <class Real>
struct Fluxes {
  Field<Real> up, down, heating;
};

/// Intermediate results, for tests: (g-point, level, Quantity, column), with columns counted i first.
template <class Real>
struct Spectra {
  enum Quantity { gas_depth, planck_fraction, cloud_depth, flux_down, flux_up, quantities };
  Kokkos::View<Real****, Kokkos::LayoutLeft, Device> values;

  Spectra() = default;
  Spectra(Extent cells, const Options& options)
      : values("rrtm::spectra", g_points, cells.nz + (options.cap ? 5 : 1), +quantities, cells.columns()) {}
};

template <class Real>
struct Outputs {
  Fluxes<Real> all_sky, clear_sky;
  Spectra<Real> spectra;  ///< optional
};

template <class Real>
class Rrtm {
 public:
  /// Loads the tables and allocates all that a call needs.
  explicit Rrtm(Extent cells, Options options = {}, const Arena<Real>& arena = {});
  ~Rrtm();

  /// Throws InputError, naming the column and layer, for a value that is not finite, a temperature that is not
  /// positive, or pressure that does not fall with height.
  void run(const Inputs<Real>& inputs, const Outputs<Real>& outputs) {
    start(inputs, outputs, {});
    finish();
  }

  /// The two halves of `run`, for some rows. A GPU works between them, and `finish` waits for it.
  void start(const Inputs<Real>& inputs, const Outputs<Real>& outputs, Rows rows);
  void finish();

  /// The rows that it takes to keep the device busy.
  [[nodiscard]] int rows_at_once() const;

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace grapes::radiation
