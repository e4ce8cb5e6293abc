#!/usr/bin/env bash
# Builds the last commit from a git URL, packs it, removes the source and build trees, and uses what is left.
# Usage: tests/package/check.sh [CMAKE_OPTION ...], after ./bootstrap. With ccache it compiles next to nothing again.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

step() {
  echo "$*"
  "$@" >"$work/log" 2>&1 || { tail -n 50 "$work/log" && exit 1; }
}
build_and_test() { # SOURCE BUILD [CMAKE_OPTION ...]
  step cmake -G Ninja -S "$1" -B "$2" "${@:3}"
  step cmake --build "$2" --parallel "$(nproc)"
  step ctest --test-dir "$2" --output-on-failure --no-tests=error
}
use_program() {
  step "$1" verify
  step "$1" run --grid 24x16x12 --steps 2 --output "$work/out.nc"
}

step git clone "file://$checkout" clone
mkdir clone/build
cp -r "$checkout/build/deps" clone/build
cp -r clone/tests/package model
export CCACHE_BASEDIR=$work/clone
step cmake -S clone --preset openmp -DGRAPES_TESTS=OFF "$@"
step cmake --build clone/build/openmp --parallel "$(nproc)"
use_program clone/build/openmp/bin/grapes
build_and_test model clone/build/model -DGRAPES_SOURCE="$work/clone" -DGRAPES_BACKEND=OpenMP -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_PREFIX_PATH="$work/clone/build/deps/kokkos" "$@"

step cmake --install clone/build/openmp --prefix installed
step cpack --config clone/build/openmp/CPackConfig.cmake -B packed
mkdir prefix
tar -xf packed/grapes-*.tar.gz -C prefix --strip-components=1
step diff -r installed prefix
rm -rf clone installed packed

use_program prefix/bin/grapes
warnings="-Wall -Wextra -Werror"
build_and_test prefix/share/doc/grapes/examples examples -DCMAKE_PREFIX_PATH="$work/prefix" \
  -DCMAKE_{C,CXX,Fortran}_FLAGS="$warnings"
build_and_test model with_package -DCMAKE_PREFIX_PATH="$work/prefix"
grep -q "^Kokkos_DIR.*$work/prefix" with_package/CMakeCache.txt || [[ ! -d $checkout/build/deps/kokkos ]]
read -ra flags < <(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs grapes)
step gfortran model/strict.f90 "${flags[@]}" -o with_pkg_config
step ./with_pkg_config
