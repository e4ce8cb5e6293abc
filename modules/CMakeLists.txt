function(grapes_module name)
  list(TRANSFORM ARGN PREPEND ${name}/)
  add_library(grapes_${name} STATIC ${ARGN})
  add_library(grapes::${name} ALIAS grapes_${name})
  if(NOT name STREQUAL core)
    target_link_libraries(grapes_${name} PUBLIC grapes::core)
  endif()
endfunction()

grapes_module(core backend.cpp field.cpp grid.cpp halo.cpp label.cpp sums.cpp)
target_link_libraries(grapes_core PUBLIC grapes::kernels)

grapes_module(helmholtz coarsening.cpp elimination.cpp equation.cpp helmholtz.cpp ilu.cpp ladder.cpp metrics.cpp
              operator.cpp sparse_matrix.cpp stored_operator.cpp)
target_link_libraries(grapes_helmholtz PRIVATE Kokkos::kokkoskernels)

grapes_module(dynamics diffusion.cpp dynamics.cpp forces.cpp options.cpp relaxation.cpp trajectories.cpp water.cpp)
target_link_libraries(grapes_dynamics PUBLIC grapes::helmholtz)

grapes_module(microphysics ladder.cpp wsm6.cpp)

grapes_module(radiation ladder.cpp rrtm.cpp tables.cpp)
set(tables ${CMAKE_CURRENT_SOURCE_DIR}/radiation/tables/rrtm_lw.bin)
add_custom_command(OUTPUT packed_tables.cpp DEPENDS ${tables} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMAND ${CMAKE_COMMAND} -DINPUT=${tables} -DOUTPUT=packed_tables.cpp -DNAMESPACE=grapes::radiation
          -DFUNCTION=packed_tables -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
target_sources(grapes_radiation PRIVATE packed_tables.cpp)
