// The preconditioners' operator: a symmetric 7-point form of A without Coriolis and cross terms, split as U - O into
// the tridiagonal part U of each column and the part O that couples columns.
#pragma once

#include "core/halo.hpp"
#include "core/tridiagonal.hpp"

namespace grapes::helmholtz {

/// The mass of a cell, and the conductances of its west side, its south side and its ceiling.
struct Conductances {
  float mass, x, y, z;

  template <class Real>
  static GRAPES_INLINE Conductances of(Real mass, Real x, Real y, Real z) {
    return {static_cast<float>(mass), static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
  }
};

/// Holds each number in 16 bits, to 0.2 %. That costs no iterations, because U is factored afresh in each sweep from
/// the very numbers that O uses: the rounded operator is still a difference of fluxes.
class Lines {
 public:
  static constexpr std::size_t bytes = 8;  ///< for each cell
  Extent cells;
  Edges edges;

  /// From `value(i, j, k)`, which gives Conductances.
  template <class Value>
  static Lines tabulate(Extent cells, const Edges& edges, const Value& value) {
    const auto fields = Field<std::uint32_t>::several<2>("lines::conductances", Layout::volume(cells));
    const Field<std::uint32_t> sides = fields[0], column = fields[1];
    // A periodic direction of one cell couples that cell only to itself.
    const float keep_x = cells.nx > edges.x.wraps ? 1 : 0, keep_y = cells.ny > edges.y.wraps ? 1 : 0;
    for_each_cell(
        "lines::tabulate", cells, KOKKOS_LAMBDA(int i, int j, int k) {
          const Conductances c = value(i, j, k);
          sides(i, j, k) = pair(keep_x * c.x, keep_y * c.y);
          column(i, j, k) = pair(c.mass, c.z);
        });
    exchange_halo(sides, edges);
    return {cells, edges, sides, column};
  }

  /// Those of all ranks, on each.
  [[nodiscard]] Lines gathered() const {
    const Partition all = edges.partition(cells);
    const Extent whole{all.x.cells(), all.y.cells(), cells.nz};
    const Edges outer = Periodic{all.x.periodic, all.y.periodic};
    const auto fields = Field<std::uint32_t>::several<2>("lines::gathered", Layout::volume(whole));
    gather(sides_, edges, fields[0]), gather(column_, edges, fields[1]);
    exchange_halo(fields[0], outer);
    return {whole, outer, fields[0], fields[1]};
  }

  [[nodiscard]] GRAPES_INLINE float mass(int i, int j, int k) const { return first(column_(i, j, k)); }
  [[nodiscard]] GRAPES_INLINE float x(int i, int j, int k) const { return first(sides_(i, j, k)); }
  [[nodiscard]] GRAPES_INLINE float east(int i, int j, int k) const { return first(sides_.beside(1, i, j, k)); }
  [[nodiscard]] GRAPES_INLINE float y(int i, int j, int k) const { return second(sides_(i, j, k)); }
  [[nodiscard]] GRAPES_INLINE float z(int i, int j, int k) const { return second(column_(i, j, k)); }

  /// Ov at a cell.
  template <class V>
  [[nodiscard]] GRAPES_INLINE float neighbours(const V& v, int i, int j, int k) const {
    return x(i, j, k) * v.beside(-1, i, j, k) + east(i, j, k) * v.beside(1, i, j, k) + y(i, j, k) * v(i, j - 1, k) +
           y(i, j + 1, k) * v(i, j + 1, k);
  }

  /// A row of Ux = `source`.
  template <class T>
  [[nodiscard]] GRAPES_INLINE TridiagonalRow<T> row(int i, int j, int k, T source) const {
    return {T{mass(i, j, k)} + T{x(i, j, k)} + T{east(i, j, k)} + T{y(i, j, k)} + T{y(i, j + 1, k)}, z(i, j, k),
            source};
  }

 private:
  Lines(Extent extent, const Edges& beyond, const Field<std::uint32_t>& sides, const Field<std::uint32_t>& column)
      : cells(extent), edges(beyond), sides_(sides), column_(column) {}

  // A half word is the exponent of a float that is not negative, and the first 8 bits of its fraction.
  static GRAPES_INLINE std::uint32_t half(float value) {
    return (bit_cast<std::uint32_t>(value) + 0x4000) >> 15 & 0xffff;
  }
  static GRAPES_INLINE std::uint32_t pair(float a, float b) { return half(a) << 16 | half(b); }
  static GRAPES_INLINE float first(std::uint32_t word) { return bit_cast<float>(word >> 16 << 15); }
  static GRAPES_INLINE float second(std::uint32_t word) { return bit_cast<float>(word << 16 >> 1); }

  ConstField<std::uint32_t> sides_, column_;
};

}  // namespace grapes::helmholtz
