# The readers are compiled again, because the fuzzer steers by their coverage.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB readers CONFIGURE_DEPENDS ${root}/broker/inspection/*.cpp ${root}/broker/protocol/records/*.cpp)
add_executable(fuzz_log_files EXCLUDE_FROM_ALL log_files.cpp ${readers} ${root}/broker/log/producer_snapshot.cpp
               ${root}/sim/kernel/assert.cpp ${root}/sim/kernel/bytes.cpp)
target_include_directories(fuzz_log_files PRIVATE ${root})
target_compile_options(fuzz_log_files PRIVATE -O1 -fsanitize=fuzzer)
target_link_options(fuzz_log_files PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_log_files PRIVATE Boost::headers fmt::fmt PkgConfig::xxhash PkgConfig::isal ZLIB::ZLIB
                      PkgConfig::snappy PkgConfig::lz4 PkgConfig::zstd)
