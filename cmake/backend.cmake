# Finds Kokkos, and defines the two targets that carry the project's flags:
#   grapes::plain    for code that includes no Kokkos
#   grapes::kernels  for code that does
if(NOT TARGET Kokkos::kokkos)  # a parent project may have its own
  find_package(Kokkos REQUIRED PATHS ${PROJECT_SOURCE_DIR}/build/deps/kokkos)  # where ./bootstrap puts its own
endif()
if(DEFINED Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "grapes needs Kokkos 3.4 or later, not ${Kokkos_VERSION}")
endif()
if(NOT Kokkos_DEVICES)  # one that was added as a subdirectory has only its options
  foreach(device SERIAL OPENMP THREADS CUDA HIP SYCL)
    if(Kokkos_ENABLE_${device})
      list(APPEND Kokkos_DEVICES ${device})
    endif()
  endforeach()
endif()
if(NOT TARGET Kokkos::kokkoskernels)
  find_package(KokkosKernels REQUIRED HINTS ${Kokkos_DIR}/..)
endif()
find_package(fmt REQUIRED)

string(TOUPPER "${GRAPES_BACKEND}" device)
if(GRAPES_BACKEND AND NOT device IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has ${Kokkos_DEVICES}, but not ${GRAPES_BACKEND}. "
                      "Name another with -DKokkos_ROOT=DIR, or run ./bootstrap.")
endif()
if(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  set(GRAPES_GPU 1)
  if(device MATCHES "SERIAL|OPENMP|THREADS")
    message(FATAL_ERROR "A CPU build needs a Kokkos without a GPU backend; the one in ${Kokkos_DIR} has one.")
  endif()
else()
  set(GRAPES_GPU 0)
endif()

add_library(grapes_plain INTERFACE)
add_library(grapes::plain ALIAS grapes_plain)
target_include_directories(grapes_plain INTERFACE ${PROJECT_SOURCE_DIR}/modules ${PROJECT_SOURCE_DIR}/modules/include)
target_link_libraries(grapes_plain INTERFACE fmt::fmt)
target_compile_options(grapes_plain INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                              $<$<BOOL:${GRAPES_WERROR}>:-Werror>)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)  # a parent without one must not get unoptimised kernels
  target_compile_options(grapes_plain INTERFACE -O3 -DNDEBUG)
endif()
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  set(GRAPES_FORTRAN_FLAGS -std=f2018 -Wall -Wextra $<$<BOOL:${GRAPES_WERROR}>:-Werror>)
endif()

add_library(grapes_kernels INTERFACE)
add_library(grapes::kernels ALIAS grapes_kernels)
target_link_libraries(grapes_kernels INTERFACE grapes::plain Kokkos::kokkos)
target_compile_definitions(grapes_kernels INTERFACE GRAPES_GPU=${GRAPES_GPU}
  GRAPES_EXECUTION_SPACE=Kokkos::$<IF:$<BOOL:${GRAPES_BACKEND}>,${GRAPES_BACKEND},DefaultExecutionSpace>)

if(GRAPES_GPU)
  if("CUDA" IN_LIST Kokkos_DEVICES AND NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    set(GRAPES_FLAGS --expt-relaxed-constexpr --extended-lambda -ftz=true)
    # nvcc cannot evaluate fmt's checks of format strings; the CPU builds make them.
    target_compile_definitions(grapes_kernels INTERFACE FMT_CONSTEVAL= FMT_USE_CONSTEXPR=1)
  endif()
else()
  find_package(xsimd REQUIRED)
  # Debian's xsimd target links to an xtl that it does not need and that may not be there.
  target_include_directories(grapes_kernels SYSTEM INTERFACE $<TARGET_PROPERTY:xsimd,INTERFACE_INCLUDE_DIRECTORIES>)
  # Neither of these changes a result: they let sqrt and selects become vector instructions.
  separate_arguments(GRAPES_FLAGS UNIX_COMMAND "${GRAPES_CPU_FLAGS} -fno-math-errno -fno-trapping-math -fopenmp-simd")
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND GRAPES_FLAGS -mprefer-vector-width=512)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC 12 warns falsely of uninitialised values inside its own AVX-512 headers.
    target_compile_options(grapes_kernels INTERFACE -Wno-maybe-uninitialized -Wno-uninitialized)
  endif()
endif()
target_compile_options(grapes_kernels INTERFACE ${GRAPES_FLAGS})
