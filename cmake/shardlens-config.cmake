# Read by find_package(shardlens). Defines the target shardlens::shardlens.

include(CMakeFindDependencyMacro)
include("${CMAKE_CURRENT_LIST_DIR}/link_by_name.cmake")

if(NOT TARGET absl::status)
  find_dependency(absl CONFIG)
  shardlens_link_abseil_by_name()
endif()
find_dependency(Threads)
find_dependency(ZLIB)
shardlens_link_zlib_by_name()

include("${CMAKE_CURRENT_LIST_DIR}/shardlens-targets.cmake")
