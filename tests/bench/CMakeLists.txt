find_package(benchmark REQUIRED)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)
find_path(SIMGRID_HEADERS simgrid/s4u.hpp HINTS ${PROJECT_SOURCE_DIR}/build/simgrid/usr/include REQUIRED)
find_library(SIMGRID_LIBRARY NAMES simgrid libsimgrid.so.3.32 REQUIRED)

add_executable(ksim_bench main.cpp kernel.cpp scenarios.cpp simgrid.cpp librdkafka.cpp)
set_target_properties(ksim_bench PROPERTIES UNITY_BUILD OFF)
target_include_directories(ksim_bench SYSTEM PRIVATE ${SIMGRID_HEADERS})
target_compile_definitions(ksim_bench PRIVATE KSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(ksim_bench PRIVATE ksim_scenarios_runner ksim_allocator benchmark::benchmark
                                         PkgConfig::rdkafka ${SIMGRID_LIBRARY})
