# Installs the libraries, with a CMake package and a file for pkg-config, and packs all of that with CPack.
include(CMakePackageConfigHelpers)

set(libraries grapes_c grapes_helmholtz grapes_microphysics grapes_radiation grapes_core grapes_world)
if(GRAPES_FORTRAN)
  list(PREPEND libraries grapes_fortran)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/fortran/ DESTINATION include)
  install(FILES modules/bindings/grapes_c.f90 modules/bindings/grapes.f90 modules/bindings/grapes_calls.inc
          DESTINATION include/grapes)  # for another compiler
endif()
install(TARGETS ${libraries} EXPORT grapes ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
install(EXPORT grapes NAMESPACE grapes:: FILE grapesTargets.cmake DESTINATION lib/cmake/grapes)
install(DIRECTORY modules/include/ DESTINATION include)
install(FILES LICENSE DESTINATION share/doc/grapes)
install(DIRECTORY modules/radiation/tables DESTINATION share/doc/grapes FILES_MATCHING PATTERN *.txt)
install(DIRECTORY examples DESTINATION share/doc/grapes)

# The Kokkos that ./bootstrap builds lies in the build tree, so it goes along.
set(own_kokkos ${PROJECT_SOURCE_DIR}/build/deps/kokkos)
cmake_path(IS_PREFIX own_kokkos ${Kokkos_DIR} bundled)
if(bundled)
  install(DIRECTORY ${own_kokkos} DESTINATION lib/grapes USE_SOURCE_PERMISSIONS)
endif()

# Sets `result` to `text`, with the places of that Kokkos under `prefix`.
function(grapes_relocate result prefix text)
  string(REPLACE ${own_kokkos} "${prefix}/lib/grapes/kokkos" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

grapes_relocate(kokkos_hints "\${CMAKE_CURRENT_LIST_DIR}/../../.." "\"${Kokkos_DIR}\" \"${KokkosKernels_DIR}\"")
configure_file(cmake/grapesConfig.cmake.in grapesConfig.cmake @ONLY)
write_basic_package_version_file(grapesConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/grapesConfig.cmake ${PROJECT_BINARY_DIR}/grapesConfigVersion.cmake
        DESTINATION lib/cmake/grapes)

# Appends to `linked` the files and flags that an imported target stands for.
function(grapes_flatten item)
  string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
  if(TARGET ${item})
    get_target_property(type ${item} TYPE)
    if(NOT type STREQUAL INTERFACE_LIBRARY)
      get_target_property(location ${item} LOCATION)
      list(APPEND linked ${location})
    endif()
    get_property(needs TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
    foreach(need IN LISTS needs)
      grapes_flatten(${need})
    endforeach()
  else()
    string(REGEX REPLACE "^[A-Za-z].*" "-l\\0" item "${item}")
    list(APPEND linked ${item})
  endif()
  set(linked ${linked} PARENT_SCOPE)
endfunction()

if("OPENMP" IN_LIST Kokkos_DEVICES)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
endif()
set(linked)
foreach(item ${libraries} Kokkos::kokkoskernels fmt::fmt ${OpenMP_CXX_LIBRARIES} ${MPI_C_LIBRARIES} stdc++ m)
  string(REGEX REPLACE "^grapes_.*" "-l\\0" item ${item})
  grapes_flatten(${item})
endforeach()
list(REVERSE linked)  # a static library must follow all that need it
list(REMOVE_DUPLICATES linked)
list(REVERSE linked)
list(JOIN linked " " linked)
grapes_relocate(linked "\${prefix}" "${linked}")
configure_file(cmake/grapes.pc.in grapes.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/grapes.pc DESTINATION lib/pkgconfig)

string(JOIN "-" CPACK_PACKAGE_FILE_NAME grapes ${PROJECT_VERSION} ${GRAPES_BACKEND} ${CMAKE_SYSTEM_PROCESSOR})
string(TOLOWER ${CPACK_PACKAGE_FILE_NAME} CPACK_PACKAGE_FILE_NAME)
set(CPACK_GENERATOR TGZ)
include(CPack)
