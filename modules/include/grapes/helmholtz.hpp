// The Helmholtz solver on a caller's arrays, in SI units. Every call throws InputError for what it cannot use, and
// NumericalError rather than return an answer that misses the tolerance. A call that throws changes nothing.
#pragma once

#include <vector>

#include "grapes/arrays.hpp"

namespace grapes {
namespace helmholtz {

/// The preconditioner of GCR.
enum class Method {
  multigrid,  ///< a V-cycle of vertical line relaxation; its iterations do not grow with the grid
  gcr_line,   ///< vertical line solves alone; can stall near a pole
  gcr_ilu,    ///< ILU(0) of the stored matrix, as in GRAPES
};

struct Convergence {
  int iterations = 0;
  double residual = 0;  ///< ‖r‖/‖b‖, for r as the iteration updated it
};

}  // namespace helmholtz

struct SolverOptions {
  helmholtz::Method method = helmholtz::Method::multigrid;
  double tolerance = 1e-6;  ///< on ‖r‖/‖b‖
  int max_iterations = 2000;
};

/// A C grid with terrain-following levels, and the state that the equations are linearised about. The vectors have no
/// halo, and list levels in the order of the Patch.
struct HelmholtzSetup {
  double dt = 0, dy = 0;
  std::vector<double> dx, dx_face;  ///< the width of each row's cells, and the length of each of the ny + 1 y-faces
  std::vector<double> coriolis;     ///< by row
  std::vector<double> zeta;         ///< the height of each interface over flat ground
  ArrayIn terrain;                  ///< at the surface
  ArrayIn theta, exner;             ///< at cell centres: one hydrostatic profile, sampled at their true heights
  std::vector<double> sponge{};     ///< optional: the damping rate of w on each interface
  double alpha = 0.55;              ///< off-centring: τ = αΔt
  bool periodic_x = false, periodic_y = false;
};

/// u has nx + 1 points in x and v has ny + 1 in y. w, which is upward, and θ′ have nz + 1 levels. π′ lies at centres.
template <class Array>
struct HelmholtzVariables {
  Array u, v, w, theta, pi;
};

/// The whole implicit step: elimination, the 19-point solve and back-substitution.
class Helmholtz {
 public:
  /// Assembles the operator. Keeps nothing of `setup`.
  Helmholtz(const Patch& patch, const HelmholtzSetup& setup, const SolverOptions& options = {});

  /// Solves x - τLx = R, where both are increments over a step. x may overwrite R.
  helmholtz::Convergence run(const HelmholtzVariables<ArrayIn>& r, const HelmholtzVariables<ArrayOut>& x);

 private:
  detail::Handle instance_;
};

/// A caller's own matrix. Rows may have any scale, but none may sum to 0. A coefficient that points beyond a closed
/// side, the ground or the lid must be 0, and those straight up and down must have the sign opposite to their row's
/// sum.
struct Matrix {
  std::array<ArrayIn, 19> coefficients;
  /// Optional: the steps (di, dj, dk) in the arrays' indices to each coefficient's neighbour. Without them the order is
  /// that of a 3x3x3 cube with di fastest and dk slowest, less its corners.
  std::vector<std::array<int, 3>> offsets{};
  /// Optional, at the surface: in proportion to each column's mass. It steers the preconditioner, not the answer.
  ArrayIn column_mass{};
  bool periodic_x = false, periodic_y = false;
};

/// The 19-point solve alone.
class Equation {
 public:
  /// Copies the matrix.
  Equation(const Patch& patch, const Matrix& matrix, const SolverOptions& options = {});

  /// Solves Aπ = b from π = 0. The tolerance applies to the rows divided by their sums. π may overwrite b.
  helmholtz::Convergence run(const ArrayIn& b, const ArrayOut& pi);

 private:
  detail::Handle instance_;
};

}  // namespace grapes
