find_package(CLI11 REQUIRED)

add_library(grapes_model STATIC model.cpp)
target_include_directories(grapes_model PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(grapes_model PRIVATE grapes::helmholtz grapes::microphysics grapes::radiation)

add_library(grapes_commands STATIC bench.cpp child.cpp measure.cpp report.cpp run.cpp solver_cases.cpp start.cpp storm.cpp verify.cpp workloads.cpp)
target_link_libraries(grapes_commands PUBLIC grapes::perf grapes::verification INTERFACE $<LINK_ONLY:grapes_model>)

add_executable(grapes main.cpp)
target_link_libraries(grapes PRIVATE grapes_commands CLI11::CLI11)
install(TARGETS grapes)
