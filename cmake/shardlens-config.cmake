# Read by find_package(shardlens). Defines the target shardlens::shardlens.

include(CMakeFindDependencyMacro)
find_dependency(absl CONFIG)
find_dependency(Threads)
find_dependency(ZLIB)

include("${CMAKE_CURRENT_LIST_DIR}/shardlens-targets.cmake")
