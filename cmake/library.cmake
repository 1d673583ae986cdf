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

file(GLOB_RECURSE remaining CONFIGURE_DEPENDS src/*.cc)

# Moves the remaining sources whose paths below src/ match any pattern to `list`.
macro(shardlens_take list)
  string(JOIN "|" pattern ${ARGN})
  set(${list} ${remaining})
  list(FILTER ${list} INCLUDE REGEX "/src/(${pattern})$")
  list(REMOVE_ITEM remaining "" ${${list}})
endmacro()

shardlens_take(not_in_library "cli/(commands/)?[^/]*")
# Each version of the kernels compiles the same header in its own way.
shardlens_take(kernels "solver/relax/kernels[^/]*")
# The inner loops outside the search.
shardlens_take(hot
  "(base|io|problem|evaluate)/[^/]*"
  "cluster/price.cc"
  "cluster/place/(exhaustive|fabric|fair_share|hosts|model|place|search|sizes).cc"
  "cluster/simulate/(astra_phase|astra_price|groups|schedule|simulate|task_read).cc"
  "planner/router.cc"
  "solver/explain/refutation.cc")
shardlens_take(around_the_search "solver/(explain|options)/[^/]*")
shardlens_take(solver "solver/([a-z_]+/)?[^/]*")

# In this order, two cores finish together.
shardlens_add_unit(shardlens solver SOURCES ${solver})
shardlens_add_unit(shardlens cold OPTIMISE -Og SOURCES ${around_the_search} ${remaining})
shardlens_add_unit(shardlens hot OPTIMISE -O2 SOURCES ${hot})
target_sources(shardlens PRIVATE ${kernels})

file(GLOB_RECURSE eigen_users CONFIGURE_DEPENDS src/cluster/*.cc src/planner/*.cc)
set_property(SOURCE ${eigen_users} ${CMAKE_BINARY_DIR}/shardlens_units/cold.cc
  APPEND PROPERTY COMPILE_OPTIONS
  "-isystem$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>")
