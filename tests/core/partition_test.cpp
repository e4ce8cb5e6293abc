#include "core/partition.hpp"

#include <map>
#include <random>

#include "tests/support.hpp"

namespace grapes::tests {
namespace {

TEST(CorePartition, PartsAreNeverEmptyOrLargerThanTheyMustBe) {
  for (int nx = 1; nx < 300; ++nx) {
    for (int ranks = 1; ranks <= std::min(nx, 17); ++ranks) {
      const Partition shares = Partition::of({nx, 1, 1}, {}, ranks);
      ASSERT_EQ(shares.x.cells(), nx);
      for (int rank = 0; rank < ranks; ++rank) {
        ASSERT_GE(shares.block(rank).nx, 1) << nx << " on " << ranks;
        ASSERT_LE(shares.block(rank).nx, (nx + ranks - 1) / ranks) << nx << " on " << ranks;
      }
    }
  }
  EXPECT_TRUE(fails_with("3x3 columns cannot be cut into 5", [] { Partition::of({3, 3, 4}, {}, 5); }));
  EXPECT_TRUE(fails_with("2x2 does not fit 3 ranks", [] { Partition::of({9, 9, 4}, {}, 3, {2, 2}); }));
}

/// Plays every rank's route, with the number of its column in place of a value.
TEST(CorePartition, RoutesFillAnyHaloFromTheRightColumns) {
  std::mt19937 random(5);
  const auto pick = [&](int most) { return static_cast<int>(1 + random() % most); };
  for (int trial = 0; trial < 200; ++trial) {
    const Split split{1 + pick(3), 1 + pick(3)};
    const int nx = split.x + pick(9), ny = split.y + pick(9), width = pick(12), ranks = split.x * split.y;
    const Partition shares = Partition::of({nx, ny, 1}, {true, true}, ranks, split);
    const auto wanted = [&](int rank) {
      const Block b = shares.block(rank);
      return Block{b.i - width, b.j - width, b.nx + 2 * width, b.ny + 2 * width};
    };
    std::map<std::pair<int, int>, std::vector<Block>> post;  // by sender and receiver, in the whole grid
    for (int rank = 0; rank < ranks; ++rank) {
      for (auto [to, b] : shares.route(rank, wanted).sends)
        b.i += shares.block(rank).i, b.j += shares.block(rank).j, post[{rank, to}].push_back(b);
    }
    for (int rank = 0; rank < ranks; ++rank) {
      const Block all = wanted(rank);
      int filled = 0;
      for (const auto& [from, b] : shares.route(rank, wanted).receives) {
        std::vector<Block>& queue = post.at({from, rank});
        const Block sent = queue.front();
        queue.erase(queue.begin());
        ASSERT_EQ(std::tuple(sent.i, sent.j, sent.nx, sent.ny),
                  std::tuple((all.i + b.i + 12 * nx) % nx, (all.j + b.j + 12 * ny) % ny, b.nx, b.ny));
        filled += b.nx * b.ny;
      }
      ASSERT_EQ(filled, all.nx * all.ny);
    }
  }
}

}  // namespace
}  // namespace grapes::tests
