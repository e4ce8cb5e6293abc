find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

add_library(grapes_model STATIC model.cpp)
target_include_directories(grapes_model PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(grapes_model PRIVATE grapes::kernels grapes::dynamics grapes::microphysics grapes::radiation grapes::io)

add_library(grapes_commands STATIC bench.cpp cases.cpp child.cpp measure.cpp recorder.cpp report.cpp room.cpp run.cpp
            slices.cpp solver_cases.cpp start.cpp storm.cpp summary.cpp supercell.cpp verify.cpp workloads.cpp)
target_link_libraries(grapes_commands PUBLIC grapes::perf grapes::verification Threads::Threads
                      INTERFACE $<LINK_ONLY:grapes_model>)

add_executable(grapes command_line.cpp main.cpp)
target_link_libraries(grapes PRIVATE grapes_commands CLI11::CLI11)
install(TARGETS grapes DESTINATION bin)
