add_library(grapes_trial STATIC caller.cpp caller_arrays.cpp hosted.cpp trial.cpp problems.cpp)
target_include_directories(grapes_trial PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(grapes_trial PRIVATE grapes::kernels grapes::c grapes::helmholtz grapes::microphysics grapes::radiation)
target_compile_definitions(grapes_trial PRIVATE GRAPES_FORTRAN=$<BOOL:${GRAPES_FORTRAN}>)
if(GRAPES_FORTRAN)
  add_library(grapes_fortran_caller STATIC fortran_caller.f90)
  target_compile_options(grapes_fortran_caller PRIVATE ${GRAPES_FORTRAN_FLAGS})
  target_link_libraries(grapes_fortran_caller PRIVATE grapes::fortran)
  target_link_libraries(grapes_trial PRIVATE grapes_fortran_caller)
endif()

add_library(grapes_verification STATIC five_equations.cpp helmholtz_reference.cpp microphysics_reference.cpp
            radiation_reference.cpp reference.cpp sampling.cpp stored_system.cpp)
add_library(grapes::verification ALIAS grapes_verification)
target_link_libraries(grapes_verification PUBLIC grapes::io INTERFACE $<LINK_ONLY:grapes_trial>)

# `grapes verify` finds its references relative to the program, in the build tree and once installed.
foreach(name helmholtz wsm6 rrtm)
  configure_file(${PROJECT_SOURCE_DIR}/tests/data/${name}.h5 ${PROJECT_BINARY_DIR}/share/grapes/${name}.h5 COPYONLY)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/grapes DESTINATION share)
