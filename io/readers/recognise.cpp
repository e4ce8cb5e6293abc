#include <fstream>

#include "grapes/error.hpp"
#include "io/readers/readers.hpp"
#include "io/restart.hpp"
#include "io/text.hpp"

namespace grapes::io {
namespace {

Kind recognise_text(const Text& text) {
  bool numbers = false;
  for (const std::string& line : text.lines) {
    const std::vector<std::string> words = split(lower_case(line), " \t,");
    if (words.size() < 2) continue;
    if (words[0] == "dset" || words[0] == "xdef") return Kind::grads;
    if (words[0] == "pres" && words[1] == "hght") return Kind::wyoming;
    numbers = numbers || (words.size() > 2 && std::all_of(words.begin(), words.end(), to_number));
  }
  if (!numbers) text.fail("is not netCDF, GRIB, a GrADS descriptor or a sounding");
  return Kind::input_sounding;
}

}  // namespace

Kind recognise(const std::string& path) {
  require_readable(path);
  std::string head(1024, '\0');
  head.resize(std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head)).gcount());
  start_hdf5();
  if (H5Fis_hdf5(path.c_str()) > 0) return is_output(Hdf5Reader(path)) ? Kind::output : recognise_netcdf(path);
  if (head.starts_with("CDF") && head.size() > 3 && head[3] > 0 && head[3] <= 5) return recognise_netcdf(path);
  // A bulletin's header may come before the first message.
  if (const std::size_t at = head.find("GRIB");
      at != std::string::npos && at + 7 < head.size() && head[at + 7] > 0 && head[at + 7] <= 2)
    return Kind::grib;
  if (head.find('\0') != std::string::npos && !head.starts_with("\xFF\xFE") && !head.starts_with("\xFE\xFF"))
    throw InputError(path + ": is not netCDF, GRIB or text. For a GrADS binary, name its descriptor");
  return recognise_text(Text(path));
}

Catalogue open_catalogue(const std::string& path, Kind kind, int time) {
  static const std::map<Kind, Catalogue (*)(const std::string&, int)> readers{
      {Kind::output, open_output}, {Kind::wrf, open_wrf},   {Kind::met_em, open_met_em},
      {Kind::cf, open_cf},         {Kind::grib, open_grib}, {Kind::grads, open_grads}};
  return readers.at(kind)(path, time);
}

}  // namespace grapes::io
