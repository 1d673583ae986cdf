# The library: all of src/ but the programs.

add_library(shardlens STATIC)
add_library(shardlens::shardlens ALIAS shardlens)
# Compilers often load their passes as shared objects.
set_target_properties(shardlens PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(shardlens PUBLIC cxx_std_20)
target_include_directories(shardlens
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE src)
target_include_directories(shardlens SYSTEM PRIVATE ${SHARDLENS_UTFCPP_DIR})
target_link_libraries(shardlens
  PUBLIC absl::int128 absl::status absl::statusor absl::strings
  PRIVATE absl::cleanup absl::hash
          absl::str_format $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          shardlens::zlib Threads::Threads)

file(GLOB_RECURSE eigen_users CONFIGURE_DEPENDS src/cluster/*.cc src/planner/*.cc)
set_source_files_properties(${eigen_users}
  ${CMAKE_BINARY_DIR}/shardlens_units/calibrate.cc PROPERTIES COMPILE_OPTIONS
  "-isystem$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>")

# Each version of the kernels compiles the same header in its own way.
file(GLOB kernels CONFIGURE_DEPENDS src/solver/relax/kernels*.cc)
set_property(TARGET shardlens PROPERTY SHARDLENS_SOURCES ${kernels})
target_sources(shardlens PRIVATE ${kernels})

shardlens_add_unit(shardlens solver src/solver/*.cc)
shardlens_add_unit(shardlens problem
  src/base/*.cc src/io/*.cc src/problem/*.cc src/evaluate/*.cc)
shardlens_add_unit(shardlens planner src/planner/*.cc)
shardlens_add_unit(shardlens calibrate src/cluster/calibrate/*.cc)
shardlens_add_unit(shardlens cluster src/cluster/*.cc)
shardlens_add_unit(shardlens report OPTIMISE -O1 src/questions/*.cc src/report/*.cc)
