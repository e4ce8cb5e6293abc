add_library(grapes_trial STATIC hosted.cpp trial.cpp problems.cpp)
target_include_directories(grapes_trial PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(grapes_trial PRIVATE grapes::helmholtz grapes::microphysics grapes::radiation)

add_library(grapes_verification STATIC five_equations.cpp helmholtz_reference.cpp microphysics_reference.cpp
            radiation_reference.cpp reference.cpp sampling.cpp stored_system.cpp)
add_library(grapes::verification ALIAS grapes_verification)
target_link_libraries(grapes_verification PUBLIC grapes::io INTERFACE $<LINK_ONLY:grapes_trial>)

# `grapes verify` finds its references relative to the program, in the build tree and once installed.
foreach(name helmholtz wsm6 rrtm)
  configure_file(${PROJECT_SOURCE_DIR}/tests/data/${name}.h5 ${PROJECT_BINARY_DIR}/share/grapes/${name}.h5 COPYONLY)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/grapes DESTINATION share)
