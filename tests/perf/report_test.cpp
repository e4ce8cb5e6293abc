#include "perf/report.hpp"

#include "io/atomic_file.hpp"
#include "tests/support.hpp"

namespace grapes::tests {
namespace {

perf::NamedResults results(const std::string& backend, const std::string& device, int threads,
                           const std::string& precision, double seconds) {
  const perf::Result result{.module = "radiation",
                            .precision = precision,
                            .grid = {10, 20, 30},
                            .work = "storm",
                            .seconds = {seconds, seconds, seconds},
                            .verified = true,
                            .threads = threads};
  return {backend + ".json", {{backend}, {device, threads}, {result}}};
}

TEST(Report, NamesBothSidesOfASpeedUp) {
  const std::string text = perf::speedup_report(
      {results("openmp", "Xeon", 16, "double", 2), results("cuda", "H100\n\033[2J", 1, "single", 0.08)});
  for (const char* part :
       {"openmp on Xeon, 16 threads  double", "cuda on H100??[2J", "single", "25.00x", "10x20x30, storm"})
    EXPECT_TRUE(contains(text, part));
}

TEST(Report, ComparesWithOneCoreAndTheBestCpuWithAndWithoutTransfers) {
  perf::NamedResults gpu = results("cuda", "H100", 1, "double", 0.5);
  gpu.results.results[0].transfer_seconds = 1.5;
  gpu.results.results.push_back(gpu.results.results[0]);
  gpu.results.results[1].variant = "direct", gpu.results.results[1].seconds = {4, 3, 5};
  const std::string csv = perf::speedup_report(
      {results("openmp", "Xeon", 4, "double", 20), results("serial", "Xeon", 1, "double", 80),
       results("openmp", "Xeon", 16, "double", 10), results("openmp", "Xeon", 16, "single", 1), gpu},
      perf::Format::csv);
  EXPECT_TRUE(contains(csv, R"("tuned","yes",0.5,0,400,40,160,20,2,40,5,)"));
  EXPECT_TRUE(contains(csv, R"("direct","yes",2.5,0.5,80,5,32,4,4,20,2.5,)"));
}

TEST(Report, AUsersTextStaysText) {
  perf::NamedResults file = results("=cmd()", "a|b,\"c\"\n<i>", 1, "double", 1);
  EXPECT_TRUE(contains(perf::speedup_report({file}, perf::Format::csv), R"x(,"'=cmd() on a|b,""c""?<i>",)x"));
  EXPECT_TRUE(contains(perf::speedup_report({file}, perf::Format::markdown), R"x(| =cmd() on a\|b,"c"?\<i\> |)x"));
}

TEST(Report, RefusesDifferentWork) {
  const auto refused = [](const std::string& message, const auto& change) {
    const perf::NamedResults base = results("serial", "Xeon", 1, "double", 1);
    perf::NamedResults other = base;
    change(other.results.results.front());
    return fails_with(message, [&] { perf::speedup_report({base, other}); });
  };
  EXPECT_TRUE(refused("10x20x30, storm against 10x20x31, storm", [](perf::Result& r) { r.grid.nz = 31; }));
  EXPECT_TRUE(refused("different work", [](perf::Result& r) { r.work = "tibet"; }));
  EXPECT_TRUE(refused("no module in common", [](perf::Result& r) { r.module = "helmholtz"; }));
}

TEST(Report, ReadsWhatItWritesAndRefusesTheRest) {
  const Scratch scratch;
  const std::string path = scratch / "r.json",
                    text = perf::to_json(results("serial", "Xeon \"6\"", 1, "double", 0.1).results);
  const auto read = [&](const std::string& content) {
    io::write_text(path, content);
    return perf::read_results(path);
  };
  EXPECT_EQ(perf::to_json(read(text)), text);
  EXPECT_TRUE(fails_with("device", [&] {
    read(R"({"format": 1, "build": {"backend": "too long for a string's own bytes"}, "machine": {}})");
  }));
  EXPECT_EQ(perf::to_json(read("\xEF\xBB\xBF" + text + "\r\n")), text);
  EXPECT_TRUE(fails_with("r.json", [&] { read(text.substr(0, 100)); }));
  EXPECT_TRUE(fails_with("format 2", [&] { read(R"({"format": 2})"); }));
  EXPECT_TRUE(fails_with("'build' not found", [&] { read(R"({"format": 1})"); }));
}

TEST(Report, TheMedianIsTheMiddleSample) {
  EXPECT_EQ(perf::Spread::of({9, 1, 2}).median, 2);
  EXPECT_EQ(perf::Spread::of({9, 1, 2, 4}).median, 3);
}

}  // namespace
}  // namespace grapes::tests
