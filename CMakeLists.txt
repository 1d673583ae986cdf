cmake_minimum_required(VERSION 3.22)
project(shardlens VERSION 0.1.0 LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(SHARDLENS_BUILD_TESTS "Build the tests" OFF)

find_package(absl REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Threads REQUIRED)

file(GLOB library_sources CONFIGURE_DEPENDS
  src/problem/*.cc src/evaluate/*.cc src/model/*.cc src/reduce/*.cc
  src/relax/*.cc src/search/*.cc src/solve/*.cc src/report/*.cc)
add_library(shardlens STATIC ${library_sources})
add_library(shardlens::shardlens ALIAS shardlens)
target_compile_features(shardlens PUBLIC cxx_std_20)
target_include_directories(shardlens PUBLIC include PRIVATE src)
target_link_libraries(shardlens
  PUBLIC absl::int128 absl::status absl::statusor
  PRIVATE absl::flat_hash_map absl::flat_hash_set absl::hash absl::strings
          absl::str_format nlohmann_json::nlohmann_json ZLIB::ZLIB Threads::Threads)

if(SHARDLENS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
