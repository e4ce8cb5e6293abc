#include "verification/five_equations.hpp"

#include <numeric>

#include "core/collect.hpp"
#include "core/constants.hpp"
#include "core/world.hpp"

namespace grapes::verification {
namespace {

using namespace constants;

/// Every intermediate is tabulated on the points where it lives.
class Equations {
 public:
  Equations(const HelmholtzProblem& problem, const Arrays& x)
      : p_(problem), grid_(problem.grid), n_(grid_.extent), tau_(problem.alpha * problem.dt), r_(problem.in), x_(x) {
    rho_theta_ = tabulate(n_, [&](int i, int j, int k) {
      return reference_pressure / r_dry * std::pow(p_.exner_ref(i, j, k), cv_dry / r_dry);
    });
    flux_u_ = tabulate(n_.x_faces(), [&](int i, int j, int k) {
      return mean_x(rho_theta_, i, j, k) * (dz(i - 1, j, k) + dz(i, j, k)) / 2 * grid_.dy;
    });
    flux_v_ = tabulate(n_.y_faces(), [&](int i, int j, int k) {
      return mean_y(rho_theta_, i, j, k) * (dz(i, j - 1, k) + dz(i, j, k)) / 2 * grid_.dx_face[j];
    });
    e_u_ = tabulate(n_.x_faces(), [&](int i, int j, int k) {
      return open_u(i) ? n_u(j) * std::sqrt(cp_dry * mean_x(p_.theta_ref, i, j, k) * flux_u_(i, j, k) / grid_.dx[j])
                       : 0;
    });
    e_v_ = tabulate(n_.y_faces(), [&](int i, int j, int k) {
      return open_v(j) ? n_v(j) * std::sqrt(cp_dry * mean_y(p_.theta_ref, i, j, k) * flux_v_(i, j, k) / grid_.dy) : 0;
    });
    predict();
    const Array& pi = x.at("pi");
    q_ = tabulate(n_.interfaces(),
                  [&](int i, int j, int k) { return inside(k) ? (pi(i, j, k) - pi(i, j, k - 1)) / dz_w(i, j, k) : 0; });
    g_x_ = tabulate(n_.x_faces(),
                    [&](int i, int j, int k) { return e_u_(i, j, k) * (at(pi, i, j, k) - at(pi, i - 1, j, k)); });
    g_y_ = tabulate(n_.y_faces(),
                    [&](int i, int j, int k) { return e_v_(i, j, k) * (at(pi, i, j, k) - at(pi, i, j - 1, k)); });
  }

  [[nodiscard]] Array first() const {
    const Array& u = x_.at("u");
    return tabulate(n_.x_faces(), [&](int i, int j, int k) {
      const double e = e_u_(i, j, k),
                   response = e * (g_x_(i, j, k) - e * slope_x(q_, i, j, k) + tau_ * turn_to_u(g_y_, i, j, k));
      return u(i, j, k) + tau_ * response / flux_u_(i, j, k) - u_hat_(i, j, k);
    });
  }

  [[nodiscard]] Array second() const {
    const Array& v = x_.at("v");
    return tabulate(n_.y_faces(), [&](int i, int j, int k) {
      const double e = e_v_(i, j, k),
                   response = e * (g_y_(i, j, k) - e * slope_y(q_, i, j, k) + tau_ * turn_to_v(g_x_, i, j, k));
      return v(i, j, k) + (open_v(j) ? tau_ * response / flux_v_(i, j, k) : 0) - v_hat_(i, j, k);
    });
  }

  [[nodiscard]] Array third() const {
    const Array &u = x_.at("u"), &v = x_.at("v"), &w = x_.at("w"), &theta = x_.at("theta"), &r_w = r_.at("w");
    return tabulate(n_.interfaces(), [&](int i, int j, int k) {
      if (k == 0) return w(i, j, 0) - slope_flux(flux_u_, u, flux_v_, v, i, j, 0) / flux_w(i, j, 0);
      if (k == n_.nz) return w(i, j, k);
      const double t = theta_w(i, j, k);
      return (1 + tau_ * sponge(k)) * w(i, j, k) + tau_ * (cp_dry * t * q_(i, j, k) - gravity * theta(i, j, k) / t) -
             r_w(i, j, k);
    });
  }

  [[nodiscard]] Array fourth() const {
    const Array &w = x_.at("w"), &theta = x_.at("theta"), &r_theta = r_.at("theta");
    return tabulate(n_.interfaces(), [&](int i, int j, int k) {
      return theta(i, j, k) + tau_ * stability(i, j, k) * w(i, j, k) - r_theta(i, j, k);
    });
  }

  /// The residual of equation (5), negated.
  [[nodiscard]] Array fifth() const {
    const Array &w = x_.at("w"), &pi = x_.at("pi");
    const auto tilted_u = [&](int i, int j, int k) { return rise_u(i, j) * e_u_(i, j, k); };
    const auto tilted_v = [&](int i, int j, int k) { return rise_v(i, j) * e_v_(i, j, k); };
    Array residual = remaining(x_.at("u"), x_.at("v"), [&](int i, int j, int k) {
      const double lumped = beta(k) * slope_flux(tilted_u, e_u_, tilted_v, e_v_, i, j, k) * q_(i, j, k);  // Λ δπ
      return flux_w(i, j, k) * w(i, j, k) + tau_ * (slope_flux(e_u_, g_x_, e_v_, g_y_, i, j, k) - lumped);
    });
    for (std::size_t n = 0; n < pi.values.size(); ++n) residual.values[n] -= pi.values[n];
    return residual;
  }

  [[nodiscard]] Array b() const {
    const Array &r_w = r_.at("w"), &r_theta = r_.at("theta");
    return remaining(u_hat_, v_hat_, [&](int i, int j, int k) {
      const double t = theta_w(i, j, k),
                   chi = 1 / (1 + tau_ * sponge(k) + tau_ * tau_ * gravity * stability(i, j, k) / t);
      return flux_w(i, j, k) * chi * (r_w(i, j, k) + tau_ * gravity * r_theta(i, j, k) / t);
    });
  }

 private:
  static int fold(int index, int size, bool wraps) {
    if (index >= 0 && index < size) return index;
    return wraps ? (index + size) % size : std::clamp(index, 0, size - 1);
  }
  [[nodiscard]] int column(int i) const { return fold(i, n_.nx, grid_.periodic.x); }
  [[nodiscard]] int row(int j) const { return fold(j, n_.ny, grid_.periodic.y); }
  [[nodiscard]] bool open_u(int i) const { return grid_.periodic.x || (i > 0 && i < n_.nx); }
  [[nodiscard]] bool open_v(int j) const { return grid_.periodic.y || (j > 0 && j < n_.ny); }
  [[nodiscard]] bool inside(int k) const { return k > 0 && k < n_.nz; }

  [[nodiscard]] double at(const Array& a, int i, int j, int k) const { return a(column(i), row(j), k); }
  [[nodiscard]] double mean_x(const Array& a, int i, int j, int k) const {
    return (at(a, i - 1, j, k) + at(a, i, j, k)) / 2;
  }
  [[nodiscard]] double mean_y(const Array& a, int i, int j, int k) const {
    return (at(a, i, j - 1, k) + at(a, i, j, k)) / 2;
  }
  [[nodiscard]] double mean_z(const Array& a, int i, int j, int k) const {
    return (a(i, j, std::max(k - 1, 0)) + a(i, j, std::min(k, n_.nz - 1))) / 2;
  }

  [[nodiscard]] double beta(int k) const { return 1 - grid_.zeta[k] / grid_.zeta.back(); }
  [[nodiscard]] double sponge(int k) const { return p_.sponge.empty() ? 0 : p_.sponge[k]; }
  [[nodiscard]] double f(int j) const { return grid_.coriolis[row(j)]; }
  [[nodiscard]] double n_u(int j) const { return 1 / std::sqrt(1 + std::pow(tau_ * f(j), 2)); }
  [[nodiscard]] double n_v(int j) const { return 1 / std::sqrt(1 + std::pow(tau_ * (f(j - 1) + f(j)) / 2, 2)); }
  [[nodiscard]] double rise_u(int i, int j) const { return at(p_.terrain, i, j, 0) - at(p_.terrain, i - 1, j, 0); }
  [[nodiscard]] double rise_v(int i, int j) const { return at(p_.terrain, i, j, 0) - at(p_.terrain, i, j - 1, 0); }
  [[nodiscard]] double dz(int i, int j, int k) const {
    return k < 0 || k == n_.nz
               ? 0
               : (1 - at(p_.terrain, i, j, 0) / grid_.zeta.back()) * (grid_.zeta[k + 1] - grid_.zeta[k]);
  }
  [[nodiscard]] double dz_w(int i, int j, int k) const { return (dz(i, j, k - 1) + dz(i, j, k)) / 2; }
  [[nodiscard]] double theta_w(int i, int j, int k) const { return mean_z(p_.theta_ref, i, j, k); }
  [[nodiscard]] double flux_w(int i, int j, int k) const {
    return mean_z(rho_theta_, i, j, k) * grid_.dx[j] * grid_.dy;
  }
  [[nodiscard]] double stability(int i, int j, int interface) const {
    const int k = std::clamp(interface, 1, n_.nz - 1);
    return std::max((p_.theta_ref(i, j, k) - p_.theta_ref(i, j, k - 1)) / dz_w(i, j, k), 0.0);
  }

  // T_x and T_y
  [[nodiscard]] double slope_x(const Array& q, int i, int j, int k) const {
    return rise_u(i, j) * (beta(k) * mean_x(q, i, j, k) + beta(k + 1) * mean_x(q, i, j, k + 1)) / 2;
  }
  [[nodiscard]] double slope_y(const Array& q, int i, int j, int k) const {
    return rise_v(i, j) * (beta(k) * mean_y(q, i, j, k) + beta(k + 1) * mean_y(q, i, j, k + 1)) / 2;
  }

  /// B(ax x, ay y)
  template <class AX, class AY>
  double slope_flux(const AX& ax, const Array& x, const AY& ay, const Array& y, int i, int j, int k) const {
    double sum = 0;
    for (int level = std::max(k - 1, 0); level <= std::min(k, n_.nz - 1); ++level) {
      for (int side = 0; side < 2; ++side) {
        sum += rise_u(i + side, j) * ax(i + side, j, level) * x(i + side, j, level) +
               rise_v(i, j + side) * ay(i, j + side, level) * y(i, j + side, level);
      }
    }
    return beta(k) * sum / 4 / dz_w(i, j, k);
  }

  [[nodiscard]] double turn_to_u(const Array& y, int i, int j, int k) const {
    return f(j) * (y(column(i - 1), j, k) + y(column(i - 1), j + 1, k) + y(column(i), j, k) + y(column(i), j + 1, k)) /
           4;
  }
  [[nodiscard]] double turn_to_v(const Array& x, int i, int j, int k) const {
    return -(f(j - 1) * (x(i, row(j - 1), k) + x(i + 1, row(j - 1), k)) +
             f(j) * (x(i, row(j), k) + x(i + 1, row(j), k))) /
           4;
  }

  void predict() {
    const Array &r_u = r_.at("u"), &r_v = r_.at("v"), &r_theta = r_.at("theta");
    const Array q0 = tabulate(n_.interfaces(), [&](int i, int j, int k) {
      return k == 0 ? gravity * r_theta(i, j, 0) / (cp_dry * std::pow(theta_w(i, j, 0), 2)) : 0;
    });
    const auto root_u = [&](int i, int j, int k) {
      return std::sqrt(flux_u_(i, j, k) * grid_.dx[j] / mean_x(p_.theta_ref, i, j, k));
    };
    const auto root_v = [&](int i, int j, int k) {
      return std::sqrt(flux_v_(i, j, k) * grid_.dy / mean_y(p_.theta_ref, i, j, k));
    };
    const Array u = tabulate(n_.x_faces(), [&](int i, int j, int k) {
      return root_u(i, j, k) * n_u(j) *
             (r_u(i, j, k) + tau_ * cp_dry * mean_x(p_.theta_ref, i, j, k) * slope_x(q0, i, j, k) / grid_.dx[j]);
    });
    const Array v = tabulate(n_.y_faces(), [&](int i, int j, int k) {
      return root_v(i, j, k) * n_v(j) *
             (r_v(i, j, k) + tau_ * cp_dry * mean_y(p_.theta_ref, i, j, k) * slope_y(q0, i, j, k) / grid_.dy);
    });
    u_hat_ = tabulate(n_.x_faces(), [&](int i, int j, int k) {
      return open_u(i) ? n_u(j) * (u(i, j, k) + tau_ * turn_to_u(v, i, j, k)) / root_u(i, j, k) : r_u(i, j, k);
    });
    v_hat_ = tabulate(n_.y_faces(), [&](int i, int j, int k) {
      return open_v(j) ? n_v(j) * (v(i, j, k) + tau_ * turn_to_v(u, i, j, k)) / root_v(i, j, k) : r_v(i, j, k);
    });
  }

  /// R_π - τ D(S_u u, S_v v, [vertical - B(S_u û, S_v v̂)])/m
  template <class Vertical>
  Array remaining(const Array& u, const Array& v, const Vertical& vertical) const {
    const Array z = tabulate(n_.interfaces(), [&](int i, int j, int k) {
      return inside(k) ? vertical(i, j, k) - slope_flux(flux_u_, u_hat_, flux_v_, v_hat_, i, j, k) : 0;
    });
    const Array& r_pi = r_.at("pi");
    return tabulate(n_, [&](int i, int j, int k) {
      const double mass =
          cv_dry * rho_theta_(i, j, k) * grid_.dx[j] * grid_.dy * dz(i, j, k) / (r_dry * p_.exner_ref(i, j, k));
      const double outflow = flux_u_(i + 1, j, k) * u(i + 1, j, k) - flux_u_(i, j, k) * u(i, j, k) +
                             flux_v_(i, j + 1, k) * v(i, j + 1, k) - flux_v_(i, j, k) * v(i, j, k) + z(i, j, k + 1) -
                             z(i, j, k);
      return r_pi(i, j, k) - tau_ * outflow / mass;
    });
  }

  const HelmholtzProblem& p_;
  const Grid& grid_;
  Extent n_;
  double tau_;
  const Arrays &r_, &x_;
  Array rho_theta_, flux_u_, flux_v_, e_u_, e_v_, u_hat_, v_hat_, q_, g_x_, g_y_;
};

constexpr int margin = 3;  // what is wrong at the made-up sides of a part does not reach this far

/// A rank's part, with enough of its neighbours' columns to stand as a domain of its own.
std::pair<HelmholtzProblem, Arrays> widened(const HelmholtzProblem& p, const Arrays& x) {
  const auto wide = [&](const Array& own) { return with_surroundings(own, p.grid, margin); };
  const auto all = [&](const Arrays& own) {
    Arrays result;
    for (const auto& [name, array] : own) result[name] = wide(array);
    return result;
  };
  return {{p.grid.cut(surroundings(p.grid, margin)), wide(p.terrain), wide(p.theta_ref), wide(p.exner_ref), p.dt,
           p.alpha, p.sponge, all(p.in)},
          all(x)};
}

}  // namespace

Findings check_equations(const HelmholtzProblem& problem, const Arrays& x, Precision precision) {
  const bool part = problem.grid.is_part();
  const auto [around, x_around] = part ? widened(problem, x) : std::pair<HelmholtzProblem, Arrays>();
  const Equations equations(part ? around : problem, part ? x_around : x);
  const Block wide = surroundings(problem.grid, margin);
  const auto own = [&](Array a) {
    const Extent n = problem.cells();
    if (part) a = crop(a, {-wide.i, -wide.j, n.nx + a.extent.nx - wide.nx, n.ny + a.extent.ny - wide.ny});
    return a;
  };
  const auto largest = [&](const Array& a) {
    const double here = largest_magnitude(a);
    return part ? world::max(std::isnan(here) ? HUGE_VAL : here) : here;
  };
  const auto norm = [&](const Array& a) {
    const double here = std::inner_product(a.values.begin(), a.values.end(), a.values.begin(), 0.0);
    return std::sqrt(part ? world::sum(here) : here);
  };

  const double rounding = by_precision(precision, 1e-3, 1e-10);
  const Array residual = own(equations.fifth()), b = own(equations.b());
  const auto ratio = [](double error, double size) { return error == 0 ? 0 : error / size; };
  Findings findings{{"equation 1", largest(own(equations.first())), rounding},
                    {"equation 2", largest(own(equations.second())), rounding},
                    {"equation 3", largest(own(equations.third())), rounding},
                    {"equation 4", largest(own(equations.fourth())), rounding}};
  // A solve that stops above rounding promises only the 2-norm; the 1 % allows for the drift of the updated residual.
  if (const double promised = 1.01 * problem.options.tolerance; promised > rounding) {
    findings.push_back({"equation 5 (2-norm)", ratio(norm(residual), norm(b)), promised});
  } else {
    findings.push_back({"equation 5", ratio(largest(residual), largest(b)), rounding});
  }
  return findings;
}

}  // namespace grapes::verification
