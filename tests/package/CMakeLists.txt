# A model that uses the libraries, installed or as a subdirectory. check.sh builds it both ways.
cmake_minimum_required(VERSION 3.22)
project(host_model LANGUAGES Fortran)
set(CMAKE_DISABLE_FIND_PACKAGE_HDF5 ON)
if(GRAPES_SOURCE)
  enable_language(CXX)
  find_package(Kokkos REQUIRED)
  add_subdirectory(${GRAPES_SOURCE} grapes)
else()
  find_package(grapes 0.1 REQUIRED)
endif()
enable_testing()

add_executable(strict strict.f90)
target_compile_options(strict PRIVATE -ffpe-trap=invalid,zero,overflow -fcheck=bounds)
target_link_libraries(strict PRIVATE grapes::fortran)

add_executable(own_kokkos own_kokkos.cpp)
target_link_libraries(own_kokkos PRIVATE grapes::helmholtz grapes::microphysics grapes::radiation)

foreach(name strict own_kokkos)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION .)  # the library prints nothing
endforeach()
