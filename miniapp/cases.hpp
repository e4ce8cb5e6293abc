// The built-in cases that the model can run.
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "io/sounding.hpp"

namespace grapes::miniapp {

inline constexpr Extent default_grid{193, 151, 50};

/// Deep mixed-phase convection over mountains. Every column is different, and a larger grid holds more of the same.
std::unique_ptr<io::Source> storm(Extent cells);
std::unique_ptr<io::Source> storm_in(io::Sounding environment, Extent cells);

/// A larger grid holds more of the environment.
std::unique_ptr<io::Source> supercell(Extent cells);
std::unique_ptr<io::Source> supercell_in(io::Sounding environment, Extent cells);

// Dry tests in the x-z plane. A larger grid resolves the same domain more finely, with a shorter step.
std::unique_ptr<io::Source> rest(Extent cells);
std::unique_ptr<io::Source> rest_isothermal(Extent cells);
std::unique_ptr<io::Source> gravity_wave(Extent cells);
std::unique_ptr<io::Source> density_current(Extent cells);
std::unique_ptr<io::Source> mountain_wave(Extent cells);

struct Case {
  std::string_view name, description;
  std::unique_ptr<io::Source> (*source)(Extent cells);
  Extent grid;
  double seconds;  ///< its length; 0 if it has none of its own
  std::unique_ptr<io::Source> (*in_sounding)(io::Sounding environment, Extent cells) = nullptr;
};

inline constexpr std::array<Case, 7> cases{{
    {"storm", "deep convection over mountains, for timing (the default)", storm, default_grid, 0, storm_in},
    {"rest", "air at rest over a steep mountain", rest, {64, 1, 40}, 6 * 3600},
    {"rest-isothermal", "the same, about an isothermal reference state", rest_isothermal, {64, 1, 40}, 6 * 3600},
    {"gravity-wave", "Skamarock and Klemp 1994", gravity_wave, {600, 1, 20}, 3000},
    {"density-current", "Straka et al. 1993", density_current, {256, 1, 64}, 900},
    {"mountain-wave", "Schaer et al. 2002", mountain_wave, {400, 1, 70}, 5 * 3600},
    {"supercell", "Weisman and Klemp 1982, with WSM6 and radiation", supercell, {160, 96, 40}, 5400, supercell_in},
}};

/// Throws InputError if there is no case of that name.
const Case& find_case(std::string_view name);

}  // namespace grapes::miniapp
