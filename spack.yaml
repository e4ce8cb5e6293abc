# spack env activate . && spack install && ./bootstrap demo
#
# For an NVIDIA GPU, change the Kokkos line to the one in the comment, with your card's cuda_arch (90 is the H100).
spack:
  specs:
    - kokkos@4.0:4 +serial +openmp cxxstd=20
    # - kokkos@4.7.01:4 +serial +openmp +cuda +wrapper cuda_arch=90 cxxstd=20
    - kokkos-kernels@4.0:4
    - "xsimd@8.1:"
    - hdf5 +hl ~mpi
    - netcdf-c ~mpi
    - eccodes +tools +netcdf
    - openmpi
    - cli11
    - "fmt@9:"
    - nlohmann-json
    - googletest
    - cmake@3.22:3
    - ninja
  view: true
  concretizer:
    unify: true
