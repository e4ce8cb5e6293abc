// One reader for each kind of file that users bring. `time` counts from 0. Every failure is an InputError.
#pragma once

#include "io/catalogue.hpp"
#include "io/sounding.hpp"

namespace grapes::io {

enum class Kind { output, wrf, met_em, cf, ecrad, grib, grads, wyoming, input_sounding };

/// By its content.
Kind recognise(const std::string& path);
Kind recognise_netcdf(const std::string& path);

/// For the kinds that hold a grid.
Catalogue open_catalogue(const std::string& path, Kind kind, int time);
Catalogue open_output(const std::string& path, int time);
Catalogue open_wrf(const std::string& path, int time);
Catalogue open_met_em(const std::string& path, int time);
Catalogue open_cf(const std::string& path, int time);
Catalogue open_grib(const std::string& path, int time);
Catalogue open_grads(const std::string& path, int time);

Sounding read_wyoming(const std::string& path, int time);
Sounding read_input_sounding(const std::string& path, int time);

/// Columns for the physics, along x and from the ground up, named as the reference files name them.
struct PhysicsColumns {
  std::map<std::string, Array> radiation, microphysics;
  std::vector<std::string> notes;
};

/// The file's columns and levels.
Extent ecrad_extent(const std::string& path);
/// The first `columns` of them.
PhysicsColumns read_ecrad(const std::string& path, int columns);

}  // namespace grapes::io
