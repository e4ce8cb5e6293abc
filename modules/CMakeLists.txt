# A caller gets the public headers, and none of the project's flags. Code that includes the others links grapes::kernels.
function(grapes_library name folder)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  add_library(grapes_${name} STATIC ${ARGN})
  add_library(grapes::${name} ALIAS grapes_${name})
  set_target_properties(grapes_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(grapes_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
endfunction()

function(grapes_module name)
  grapes_library(${name} ${name} ${ARGN})
  target_link_libraries(grapes_${name} PUBLIC Kokkos::kokkos PRIVATE fmt::fmt $<BUILD_INTERFACE:grapes::kernels>)
  target_compile_features(grapes_${name} INTERFACE cxx_std_17)
  if(NOT name STREQUAL core)
    target_link_libraries(grapes_${name} PUBLIC grapes::core)
  endif()
endfunction()

grapes_module(core array.cpp backend.cpp collect.cpp courier.cpp edges.cpp entry.cpp ferry.cpp field.cpp grid.cpp halo.cpp
              label.cpp loans.cpp partition.cpp strided.cpp sums.cpp)

# The one file that knows whether there is MPI.
if(GRAPES_MPI)
  grapes_library(world core world_mpi.cpp)
  target_link_libraries(grapes_world PRIVATE MPI::MPI_C)
  target_compile_definitions(grapes_world PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
else()
  grapes_library(world core world_alone.cpp)
endif()
target_link_libraries(grapes_world PRIVATE $<BUILD_INTERFACE:grapes::plain>)
target_link_libraries(grapes_core PRIVATE grapes::world)

grapes_module(helmholtz coarsening.cpp elimination.cpp equation.cpp helmholtz.cpp ilu.cpp interface.cpp ladder.cpp
              metrics.cpp operator.cpp sparse_matrix.cpp stored_operator.cpp)
target_link_libraries(grapes_helmholtz PRIVATE Kokkos::kokkoskernels)

grapes_module(microphysics interface.cpp ladder.cpp wsm6.cpp)

grapes_module(radiation interface.cpp ladder.cpp rrtm.cpp tables.cpp)
set(tables ${CMAKE_CURRENT_SOURCE_DIR}/radiation/tables/rrtm_lw.bin)
add_custom_command(OUTPUT packed_tables.cpp DEPENDS ${tables} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMAND ${CMAKE_COMMAND} -DINPUT=${tables} -DOUTPUT=packed_tables.cpp -DNAMESPACE=grapes::radiation
          -DFUNCTION=packed_tables -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
target_sources(grapes_radiation PRIVATE packed_tables.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/packed_tables.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

grapes_library(c bindings c_interface.cpp translation.cpp)
target_link_libraries(grapes_c PRIVATE $<BUILD_INTERFACE:grapes::plain>  # without Kokkos's flags, and so its compiler
  INTERFACE $<LINK_ONLY:grapes::helmholtz> $<LINK_ONLY:grapes::microphysics> $<LINK_ONLY:grapes::radiation>)

if(GRAPES_FORTRAN)
  grapes_library(fortran bindings grapes_c.f90 grapes.f90)
  set_target_properties(grapes_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/fortran)
  target_include_directories(grapes_fortran INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/fortran>)
  target_compile_options(grapes_fortran PRIVATE ${GRAPES_FORTRAN_FLAGS})
  target_link_libraries(grapes_fortran PRIVATE grapes::c)
endif()

if(GRAPES_PROGRAM)
  grapes_module(dynamics diffusion.cpp dynamics.cpp forces.cpp options.cpp relaxation.cpp trajectories.cpp water.cpp)
  target_link_libraries(grapes_dynamics PUBLIC grapes::helmholtz)
endif()
