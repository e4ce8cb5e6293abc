// Repeatable noise for the built-in cases, which does not depend on the order in which points are visited.
#pragma once

#include <cstdint>

namespace grapes::miniapp {

/// A number in [-1, 1] for each column and each `stream` below 8 (the SplitMix64 finaliser).
inline double noise(int i, int j, int stream) {
  std::uint64_t x = (static_cast<std::uint64_t>(j) << 32 | i) * 8 + stream + 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return static_cast<double>((x ^ x >> 31) >> 11) * 0x1p-52 - 1;
}

}  // namespace grapes::miniapp
