cmake_minimum_required(VERSION 3.22)

file(STRINGS include/shardlens/version.h version_line REGEX "SHARDLENS_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(shardlens VERSION ${version} LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(SHARDLENS_BUILD_PROGRAMS "Build iopddl and eval" ${PROJECT_IS_TOP_LEVEL})
option(SHARDLENS_BUILD_TESTS "Build the tests" OFF)
option(SHARDLENS_BUILD_BENCHMARKS "Build the micro-benchmarks" OFF)
option(SHARDLENS_BUILD_PYTHON "Build the Python extension" OFF)
option(SHARDLENS_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)
option(SHARDLENS_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(SHARDLENS_STATIC "Link the programs fully statically" OFF)
option(SHARDLENS_WERROR "Treat warnings as errors" OFF)
set(SHARDLENS_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as thread")

include(cmake/compiler_flags.cmake)
include(third_party/dependencies.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cc)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/([a-z_]+/)?[a-z_]+\\.cc$")
add_library(shardlens STATIC ${library_sources})
add_library(shardlens::shardlens ALIAS shardlens)
# Compilers often load their passes as shared objects.
set_target_properties(shardlens PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(shardlens PUBLIC cxx_std_20)
target_include_directories(shardlens
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE src)
target_link_libraries(shardlens
  PUBLIC absl::int128 absl::status absl::statusor absl::strings
  PRIVATE absl::cleanup absl::hash
          absl::str_format $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          ZLIB::ZLIB Threads::Threads)
target_include_directories(shardlens SYSTEM PRIVATE ${SHARDLENS_UTFCPP_DIR})
file(GLOB_RECURSE eigen_users CONFIGURE_DEPENDS src/cluster/*.cc src/planner/*.cc)
set_source_files_properties(${eigen_users} PROPERTIES COMPILE_OPTIONS
  "-isystem$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>")
shardlens_unite_by_folder(shardlens)

if(SHARDLENS_BUILD_PROGRAMS)
  include(cmake/programs.cmake)
endif()
if(SHARDLENS_BUILD_TESTS OR SHARDLENS_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(SHARDLENS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SHARDLENS_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(SHARDLENS_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(SHARDLENS_INSTALL AND NOT SKBUILD)
  include(cmake/install.cmake)
endif()
