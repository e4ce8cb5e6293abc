find_package(GTest REQUIRED)

# Tests that launch kernels of their own.
add_library(grapes_kernel_tests OBJECT bindings/views_test.cpp core/fast_math_test.cpp core/field_test.cpp dynamics/interpolation_test.cpp
            microphysics/processes_test.cpp miniapp/residency_test.cpp)
target_link_libraries(grapes_kernel_tests PRIVATE grapes::kernels grapes::microphysics grapes_commands GTest::gtest)

add_executable(grapes_tests main.cpp support.cpp bindings/c_test.cpp bindings/caller_test.cpp core/partition_test.cpp
               dynamics/step_test.cpp helmholtz/helmholtz_test.cpp io/files_test.cpp
               io/grib_test.cpp io/netcdf_test.cpp io/real_test.cpp io/text_test.cpp
               microphysics/wsm6_test.cpp miniapp/cases_test.cpp miniapp/commands_test.cpp miniapp/ladder_test.cpp
               miniapp/model_test.cpp miniapp/run_test.cpp perf/report_test.cpp radiation/rrtm_test.cpp)
target_link_libraries(grapes_tests PRIVATE grapes_kernel_tests grapes_commands GTest::gtest)
target_compile_definitions(grapes_tests PRIVATE GRAPES_TEST_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}"
                           GRAPES_FORTRAN=$<BOOL:${GRAPES_FORTRAN}>)
target_compile_options(grapes_tests PRIVATE -O0)  # optimising them takes longer than it saves
add_dependencies(grapes_tests grapes)

foreach(suite Core Helmholtz StoredCoefficients Microphysics Radiation Callers Dynamics Files Readers Report Model Cases Commands Run Ladder)
  add_test(NAME ${suite} COMMAND grapes_tests --gtest_filter=${suite}*)
endforeach()
if(GRAPES_BACKEND STREQUAL OpenMP)
  add_test(NAME ThreeThreads COMMAND grapes_tests --gtest_filter=Core*:Helmholtz.Repeats*:Microphysics*:Radiation*:Model*)
  set_tests_properties(ThreeThreads PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=3;OMP_WAIT_POLICY=passive")
endif()

if(GRAPES_MPI)
  target_sources(grapes_tests PRIVATE ranks/ranks_test.cpp)
  set_source_files_properties(ranks/ranks_test.cpp PROPERTIES COMPILE_DEFINITIONS GRAPES_MPIEXEC="${MPIEXEC_EXECUTABLE}")
  add_test(NAME Ranks COMMAND grapes_tests --gtest_filter=Ranks*)
endif()

# These read the folder that GRAPES_TEST_DATA names.
add_test(NAME External COMMAND grapes_tests --gtest_filter=External*)
set_tests_properties(External PROPERTIES SKIP_REGULAR_EXPRESSION "GRAPES_TEST_DATA is not set")
