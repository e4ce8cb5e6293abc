find_package(nlohmann_json REQUIRED)

add_library(grapes_platform STATIC platform.cpp profile.cpp ranks.cpp)
target_include_directories(grapes_platform PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(grapes_platform PRIVATE grapes::kernels grapes::core)
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
string(JOIN " " flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${GRAPES_FLAGS})
file(CONFIGURE OUTPUT build_info.hpp CONTENT [[
#pragma once
namespace grapes::perf::build_info {
inline constexpr const char* version = "@PROJECT_VERSION@";
inline constexpr const char* compiler = "@CMAKE_CXX_COMPILER_ID@ @CMAKE_CXX_COMPILER_VERSION@";
inline constexpr const char* flags = R"flags(@flags@)flags";
}
]] @ONLY)
target_include_directories(grapes_platform PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_library(grapes_perf STATIC document.cpp report.cpp results.cpp table.cpp)
add_library(grapes::perf ALIAS grapes_perf)
target_include_directories(grapes_perf PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(grapes_perf PUBLIC grapes::plain PRIVATE nlohmann_json::nlohmann_json
                      INTERFACE $<LINK_ONLY:grapes_platform>)
