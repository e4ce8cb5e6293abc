# Tells ./bootstrap whether Kokkos and Kokkos Kernels can be found, and with which backends.
cmake_minimum_required(VERSION 3.22)
project(probe LANGUAGES C CXX)
find_package(Kokkos REQUIRED)
find_package(KokkosKernels REQUIRED)
if(Kokkos_VERSION VERSION_GREATER_EQUAL 3.4)
  file(WRITE ${PROJECT_BINARY_DIR}/found "${Kokkos_DEVICES}\n${Kokkos_DIR}\n${KokkosKernels_DIR}\n")
endif()
