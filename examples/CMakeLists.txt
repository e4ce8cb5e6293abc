# A project of its own: cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(grapes_examples LANGUAGES C CXX Fortran)
find_package(grapes REQUIRED)
enable_testing()

# Only to read the reference cases, which are installed with the program.
find_package(HDF5 REQUIRED COMPONENTS C HL)
add_library(reference STATIC reference.c)
target_link_libraries(reference PRIVATE hdf5::hdf5 hdf5::hdf5_hl m)

function(example source library)
  string(REPLACE . _ name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library} reference)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${grapes_DIR}/../../../share/grapes)
endfunction()

example(helmholtz.cpp grapes::helmholtz)
example(radiation.c grapes::c)
example(microphysics.f90 grapes::fortran)
example(equation.f90 grapes::fortran)
