#include "perf/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "grapes/error.hpp"

namespace grapes::perf {
namespace {

using Json = nlohmann::ordered_json;

Result read_result(const Json& json, int threads) {
  const Json &grid = json.at("grid"), &seconds = json.at("seconds");
  Result result{.module = json.at("module"),
                .variant = json.at("variant"),
                .precision = json.at("precision"),
                .grid = {grid.at(0), grid.at(1), grid.at(2)},
                .work = json.value("work", ""),
                .solver = json.value("solver", ""),
                .seconds = {seconds.at("median"), seconds.at("min"), seconds.at("max")},
                .setup_seconds = json.value("setup_seconds", 0.0),
                .transfer_seconds = json.value("transfer_seconds", 0.0),
                .verified = json.at("verified"),
                .iterations = json.value("iterations", 0),
                .residual = json.value("residual", 0.0),
                .threads = json.value("threads", threads),
                .pinned_seconds = json.value("pinned_seconds", 0.0),
                .triad_bandwidth = json.value("triad_bandwidth", 0.0),
                .profile = {{}, json.value("transferred_bytes", 0.0)},
                .interface = json.value("interface", ""),
                .own_seconds = json.value("own_seconds", 0.0),
                .pinned_transfer_seconds = json.value("pinned_transfer_seconds", 0.0)};
  if (json.contains("communication")) {
    const Json& c = json["communication"];
    result.communication = {c.at("split"),    c.at("seconds"), c.at("imbalance"), c.at("exchanges"),
                            c.at("messages"), c.at("bytes"),   c.at("reductions")};
    const auto [x, y] = result.communication.split;
    if (std::min(x, y) < 1 || 1.0 * x * y > 1e9)
      throw InputError(fmt::format("the split of {} is impossible", result.module));
  }
  result.costs = {json.value("start_seconds", 0.0), json.value("output_seconds", 0.0), json.value("memory_bytes", 0.0),
                  json.value("read_seconds", 0.0), json.value("summary_seconds", 0.0)};
  for (const Json& k : json.value("kernels", Json::array()))
    result.profile.kernels.push_back({k.at("name"), k.at("launches"), k.at("seconds"), k.at("bytes")});
  if (result.seconds.median <= 0) throw InputError(fmt::format("the median time of {} is not positive", result.module));
  return result;
}

}  // namespace

Spread Spread::of(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return {(samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2, samples.front(), samples.back()};
}

void Results::append(const Results& more) {
  const int most = std::max(machine.threads, more.machine.threads);
  build = more.build, machine = more.machine;
  machine.threads = most;
  results.insert(results.end(), more.results.begin(), more.results.end());
}

std::string to_json(const Results& results) {
  const Build& build = results.build;
  const Machine& machine = results.machine;
  Json json{
      {"format", results_format},
      {"build",
       {{"backend", build.backend}, {"kokkos", build.kokkos}, {"compiler", build.compiler}, {"flags", build.flags}}},
      {"machine", {{"device", machine.device}, {"threads", machine.threads}, {"ranks", machine.ranks}}},
      {"results", Json::array()}};
  for (const Result& r : results.results) {
    Json kernels = Json::array();
    for (const Kernel& k : r.profile.kernels)
      kernels.push_back({{"name", k.name}, {"launches", k.launches}, {"seconds", k.seconds}, {"bytes", k.bytes}});
    json["results"].push_back(
        {{"module", r.module},
         {"variant", r.variant},
         {"precision", r.precision},
         {"grid", {r.grid.nx, r.grid.ny, r.grid.nz}},
         {"work", r.work},
         {"solver", r.solver},
         {"seconds", {{"median", r.seconds.median}, {"min", r.seconds.min}, {"max", r.seconds.max}}},
         {"setup_seconds", r.setup_seconds},
         {"transfer_seconds", r.transfer_seconds},
         {"verified", r.verified},
         {"iterations", r.iterations},
         {"residual", r.residual},
         {"threads", r.threads},
         {"pinned_seconds", r.pinned_seconds},
         {"triad_bandwidth", r.triad_bandwidth},
         {"transferred_bytes", r.profile.transferred_bytes},
         {"interface", r.interface},
         {"own_seconds", r.own_seconds},
         {"pinned_transfer_seconds", r.pinned_transfer_seconds},
         {"kernels", kernels}});
    if (const Costs& c = r.costs; c.start_seconds > 0) {
      json["results"].back().update({{"start_seconds", c.start_seconds},
                                     {"output_seconds", c.output_seconds},
                                     {"memory_bytes", c.memory_bytes},
                                     {"read_seconds", c.read_seconds},
                                     {"summary_seconds", c.summary_seconds}});
    }
    if (const Communication& c = r.communication; c.ranks() > 1) {
      json["results"].back()["communication"] = {
          {"split", c.split},       {"seconds", c.seconds}, {"imbalance", c.imbalance},  {"exchanges", c.exchanges},
          {"messages", c.messages}, {"bytes", c.bytes},     {"reductions", c.reductions}};
    }
  }
  if (const Network& n = machine.network; !n.exchanges.empty())
    json["machine"]["network"] = {{"exchanges", n.exchanges}, {"reduction_seconds", n.reduction_seconds}};
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Results from_json(const std::string& text) {
  const Json json = Json::parse(text);
  if (json.at("format") != results_format) {
    throw InputError(
        fmt::format("it has format {}, but this grapes reads format {}", json.at("format").dump(), results_format));
  }
  const Json &build = json.at("build"), &machine = json.at("machine");
  Results results{
      Build{build.at("backend"), build.value("kokkos", ""), build.value("compiler", ""), build.value("flags", "")},
      Machine{machine.at("device"), machine.at("threads"), machine.value("ranks", 1)}};
  if (machine.contains("network"))
    results.machine.network = {machine["network"].at("exchanges"), machine["network"].at("reduction_seconds")};
  for (const Json& result : json.at("results")) results.results.push_back(read_result(result, results.machine.threads));
  if (results.results.empty()) throw InputError("it holds no timings");
  return results;
}

Results read_results(const std::string& path) {
  if (std::filesystem::is_directory(path)) throw InputError(path + ": is a folder");
  std::ifstream file(path);
  if (!file) throw InputError(fmt::format("{}: cannot be opened: {}", path, std::strerror(errno)));
  try {
    return from_json({std::istreambuf_iterator<char>(file), {}});
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: cannot be used as a results file: {}", path, error.what()));
  }
}

}  // namespace grapes::perf
