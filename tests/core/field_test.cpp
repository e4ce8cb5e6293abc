#include "core/field.hpp"

#include "core/fault.hpp"
#include "core/halo.hpp"
#include "core/sums.hpp"
#include "tests/support.hpp"

namespace grapes::tests {

constexpr std::array<Extent, 6> awkward_grids = {
    {{1, 1, 2}, {2, 3, 4}, {33, 5, 7}, {129, 2, 3}, {1100, 17, 2}, {3, 70, 256}}};

Array numbered(Extent extent) {
  return tabulate(extent, [](int i, int j, int k) { return 1 + i + 2000 * j + 200000 * k; });
}

/// The field with `halo` more points on each side.
Array with_halo(const Field<double>& field, int halo) {
  const Extent n = field.layout().cells, wide{n.nx + 2 * halo, n.ny + 2 * halo, n.nz};
  const Field<double> shifted("shifted", Layout::volume(wide));
  for_each_cell(
      "test::shift", wide, KOKKOS_LAMBDA(int i, int j, int k) { shifted(i, j, k) += field(i - halo, j - halo, k); });
  return download(shifted);
}

double sum_on_device(const Field<double>& field) {
  const Extent cells = field.layout().cells;
  const Sums sums("sums", cells, 1);
  for_each_strip(
      "test::sum", cells, KOKKOS_LAMBDA(const Strip& strip) {
        for (int k = 0; k < cells.nz; ++k) sums(strip, 0) += strip.sum([&](int i) { return field(i, strip.j, k); });
      });
  return sums.totals(1)[0];
}

void raise_faults(const FaultFlag& flag) {
  for_each_cell(
      "test::faults", {40, 9, 5}, KOKKOS_LAMBDA(int i, int j, int k) {
        if (i >= 17 && j >= 3 && k >= 2) flag.raise({i, j, k, 7});
      });
}

TEST(CoreField, KernelsVisitEveryCellOnce) {
  for (const Extent cells : awkward_grids) {
    const Array values = numbered(cells);
    const Field<double> field = make_field<double>("field", Layout::volume(cells), values);
    EXPECT_EQ(with_halo(field, 0).values, values.values);
    double total = 0;
    for (const double value : values.values) total += value;
    EXPECT_EQ(sum_on_device(field), total);
  }
}

TEST(CoreField, ExtremesAreThoseOfThePointsAlone) {
  for (const Extent n : awkward_grids) {
    const Array values = numbered(n);
    const auto found = extremes(make_field<double>("field", Layout::volume(n), values), n);
    EXPECT_EQ(found, (std::array{values.values.front(), values.values.back()}));
  }
}

TEST(CoreField, AnArenaLendsItsMemoryAgainWhereThatFits) {
  const Arena<float> arena;
  const Buffer<float> first = arena.lend("first", 100), smaller = arena.lend("smaller", 60),
                      larger = arena.lend("larger", 101);
  EXPECT_EQ(smaller.data(), first.data());
  EXPECT_EQ(smaller.size(), 60);
  EXPECT_NE(larger.data(), first.data());
  EXPECT_EQ(arena.lend("last", 101).data(), larger.data());
}

TEST(CoreArray, TheFirstRowThatThrowsIsHeard) {
  const auto row = [](int j) {
    if (Array({300, 300, 2}, j)(299, 299, 1) >= 17) throw InputError(std::to_string(j));
  };
  try {
    for_each_host_row(40, row);
    FAIL();
  } catch (const InputError& error) {
    EXPECT_STREQ(error.what(), "17");
  }
}

TEST(CoreField, HalosWrapOrRepeat) {
  constexpr int halo = 3;
  for (const Extent n : awkward_grids) {
    for (const Periodic periodic : {Periodic{true, false}, Periodic{false, true}, Periodic{true, true}}) {
      const Array values = numbered(n);
      const Field<double> field = make_field<double>("field", Layout::volume(n, halo), values);
      extend_halo(field, periodic);
      const Array got = with_halo(field, halo);
      const auto source = [](int index, int size, bool wraps) {
        return wraps ? (index + halo * size) % size : std::clamp(index, 0, size - 1);
      };
      const Array expected = tabulate(got.extent, [&](int i, int j, int k) {
        return values(source(i - halo, n.nx, periodic.x), source(j - halo, n.ny, periodic.y), k);
      });
      EXPECT_EQ(largest_difference(got, expected), 0);
    }
  }
}

TEST(CoreField, RefusesMorePointsThanItCanIndex) {
  EXPECT_TRUE(fails_with("2^31", [] { return Layout::volume({50000, 50000, 50}); }));
}

TEST(CoreFault, ReportsTheFirstAndThenNone) {
  const FaultFlag flag("flag");
  raise_faults(flag);
  const Fault fault = flag.take().value();
  EXPECT_EQ(std::tuple(fault.i, fault.j, fault.k, fault.cause), std::tuple(17, 3, 2, 7));
  EXPECT_FALSE(flag.take());
}

}  // namespace grapes::tests
