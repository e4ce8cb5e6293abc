#include "core/loans.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "core/entry.hpp"
#include "core/ferry.hpp"
#include "core/label.hpp"

namespace grapes {
namespace {

/// False only where it is known that a kernel, or for host memory a thread, would crash on `data`.
bool may_lie_in([[maybe_unused]] const void* data, [[maybe_unused]] Memory memory) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaPointerAttributes found{};
  cudaPointerGetAttributes(&found, data);
  if (memory == Memory::host) return found.type != cudaMemoryTypeDevice;
  return found.type != cudaMemoryTypeUnregistered || Device().cuda_device_prop().pageableMemoryAccess != 0;
#else
  return true;
#endif
}

/// The Layout of an array's own memory, if kernels can index it.
std::optional<Layout> layout_of(const Strided& a, Extent cells) {
  const std::ptrdiff_t across = (a.points.ny - 1) * a.stride_j, up = (a.points.nz - 1) * a.stride_k;
  const std::ptrdiff_t size = std::abs(across) + std::abs(up) + a.points.nx;
  if ((a.stride_i != 1 && a.points.nx > 1) || size > std::numeric_limits<int>::max()) return std::nullopt;
  return Layout{.cells = cells,
                .stride_k = static_cast<int>(a.stride_k),
                .stride_j = static_cast<int>(a.stride_j),
                .origin = static_cast<int>(std::max(-across, {}) + std::max(-up, {})),
                .size = static_cast<int>(size)};
}

/// Whether the memory from the first point to the last of one meets that of the other.
bool overlap(const Strided& a, const Strided& b) {
  const auto ends = [](const Strided& s) {
    const auto origin = reinterpret_cast<std::intptr_t>(s.origin);
    std::array<std::intptr_t, 2> end{origin, origin + s.element_bytes()};
    for (const std::ptrdiff_t reach :
         {(s.points.nx - 1) * s.stride_i, (s.points.ny - 1) * s.stride_j, (s.points.nz - 1) * s.stride_k})
      end[reach > 0 ? 1 : 0] += reach * s.element_bytes();
    return end;
  };
  return ends(a)[0] < ends(b)[1] && ends(b)[0] < ends(a)[1];
}

}  // namespace

template <class Real>
Loans<Real>::Loans(const char* module, const Patch& patch) : module_(module), patch_(patch), cells_(cells_of(patch)) {}

template <class Real>
void Loans<Real>::begin(Copies copies) {
  policy_ = copies;
  loans_.clear();
}

template <class Real>
void Loans<Real>::refuse(const std::string& name, const std::string& cause) const {
  throw InputError(fmt::format("{}: the array {} {}", module_, name, cause));
}

template <class Real>
Strided Loans<Real>::locate(const std::string& name, const ArrayIn& array, Place place) const {
  const bool levels = place.layers == 0, surface = place.layers == 1;
  const Extent points{cells_.nx + place.x, cells_.ny + place.y, levels ? cells_.nz + place.z : place.layers};
  const int j = patch_.order == Order::ikj && !surface ? 2 : 1, k = 3 - j, halo_z = levels ? patch_.halo_z : 0;
  std::array<std::ptrdiff_t, 3> least{std::ptrdiff_t{patch_.halo_x} + points.nx};
  least[j] = std::ptrdiff_t{patch_.halo_y} + points.ny, least[k] = std::ptrdiff_t{halo_z} + points.nz;
  const auto& size = array.size;
  if (size[0] < least[0] || size[j] < least[j] || (levels ? size[k] < least[k] : size[k] != least[k])) {
    const char* order = surface ? "(i, j)" : (j == 1 ? "(i, j, k)" : "(i, k, j)");
    refuse(name, fmt::format("has {} points but needs {} as {}, counting the halo before the first cell",
                             fmt::join(size, "x"), fmt::join(least.begin(), least.end() - int{surface}, "x"), order));
  }
  if (!may_lie_in(array.data, array.memory))
    refuse(name, array.memory == Memory::host ? "is not in host memory" : "is not in device memory");

  const bool flipped = levels && patch_.levels == Levels::from_top;
  const auto& stride = array.stride;
  Strided found{nullptr, array.precision, stride[0], stride[j], flipped ? -stride[k] : stride[k], points};
  const std::ptrdiff_t skipped =
      patch_.halo_x * stride[0] + patch_.halo_y * stride[j] + (halo_z + (flipped ? points.nz - 1 : 0)) * stride[k];
  found.origin = static_cast<char*>(const_cast<void*>(array.data)) + skipped * found.element_bytes();
  return found;
}

template <class Real>
Field<Real> Loans<Real>::borrow(const std::string& name, const ArrayIn& array, Place place, Need need, bool read,
                                bool written) {
  if (array.data == nullptr) {
    if (need == Need::required) refuse(name, "is missing");
    return {};
  }
  Loan loan{name, locate(name, array, place), {}, on_gpu && array.memory == Memory::host, read, written};
  bool copied = policy_ == Copies::all || place.halo || loan.crosses || array.precision != precision_of<Real>;
  for (const Loan& other : loans_) {
    const bool clash = policy_ == Copies::none ? written || other.written : written && other.written;
    if (clash && other.theirs.origin == loan.theirs.origin) refuse(name, "is the same array as " + other.name);
    copied = copied || (policy_ == Copies::overlapping && written && overlap(other.theirs, loan.theirs));
  }

  const Extent cells{cells_.nx, cells_.ny, place.layers == 0 ? cells_.nz : place.layers};
  const std::optional<Layout> own = layout_of(loan.theirs, cells);
  if (own && !copied) {
    loans_.push_back(loan);
    return {static_cast<Real*>(loan.theirs.origin), *own};
  }
  Field<Real>& copy = copies_[name];
  if (!copy.present()) {
    copy = {fmt::format("{}::copy of {}", module_, name),
            place.layers == 1 ? Layout::surface(cells) : Layout::volume(cells)};
    fence();  // the ferry would not wait for its zeros
  }
  loan.copy = points_of(copy, loan.theirs.points);
  loans_.push_back(loan);
  return copy;
}

template <class Real>
bool Loans<Real>::cross() const {
  return std::any_of(loans_.begin(), loans_.end(), [](const Loan& loan) { return loan.crosses; });
}

template <class Real>
void Loans<Real>::move(Rows wanted, bool inward) {
  const Region region(inward ? "bring" : "give back");
  for (const Loan& loan : loans_) {
    const Rows rows = wanted.within(loan.theirs.points.ny);
    if (!loan.copy || !(inward ? loan.read : loan.written) || rows.first == rows.last) continue;
    const Strided theirs = loan.theirs.cut(rows), ours = loan.copy->cut(rows);
    if (loan.crosses) {
      inward ? Ferry::common().send(theirs, ours) : Ferry::common().fetch(ours, theirs);
    } else {
      inward ? copy_points(theirs, ours, Memory::device) : copy_points(ours, theirs, Memory::device);
    }
  }
  if (cross()) Ferry::common().finish();
}

template <class Real>
void Loans<Real>::bring(Rows rows) {
  move(rows, true);
}

template <class Real>
void Loans<Real>::give_back(Rows rows) {
  move(rows, false);
}

template class Loans<float>;
template class Loans<double>;

}  // namespace grapes
