#include "core/array.hpp"

#include <sys/mman.h>

#include <exception>
#include <mutex>
#include <thread>

#include "core/backend.hpp"

namespace grapes {
namespace {

const std::thread::id main_thread = std::this_thread::get_id();
bool within_rows = false;  // belongs to the main thread

}  // namespace

void for_each_host_row(int rows, const std::function<void(int)>& row) {
  if (rows < 2 || std::this_thread::get_id() != main_thread || within_rows) {
    for (int j = 0; j < rows; ++j) row(j);
    return;
  }
  std::mutex mutex;
  std::exception_ptr failure;
  int failed = rows;
  within_rows = true;
  Kokkos::parallel_for("host::rows", Kokkos::RangePolicy<Host>(0, rows), [&](int j) {
    try {
      row(j);
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (j < failed) failed = j, failure = std::current_exception();
    }
  });
  Host().fence();
  within_rows = false;
  if (failure) std::rethrow_exception(failure);
}

void for_each_host_run(std::size_t count, const std::function<void(std::size_t, std::size_t)>& run) {
  constexpr std::size_t length = 1 << 16;
  for_each_host_row(static_cast<int>((count + length - 1) / length),
                    [&](int n) { run(n * length, std::min((n + 1) * length, count)); });
}

void ask_for_huge_pages(void* data, std::size_t bytes) {
  constexpr std::size_t page = 4096, huge_page = 1 << 21;
  if (bytes >= huge_page && std::align(page, page, data, bytes) != nullptr) madvise(data, bytes, MADV_HUGEPAGE);
}

}  // namespace grapes
