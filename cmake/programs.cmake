# iopddl, eval and shardlens, and a problem to try them on.

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cc)
add_library(shardlens_cli STATIC)
shardlens_add_unit(shardlens_cli cli OPTIMISE -Og SOURCES ${cli_sources})
# Need not wait for the library.
set_target_properties(shardlens_cli PROPERTIES OPTIMIZE_DEPENDENCIES ON)
target_include_directories(shardlens_cli PUBLIC src)
target_link_libraries(shardlens_cli
  PUBLIC shardlens absl::str_format
  PRIVATE CLI11::CLI11 Threads::Threads)

add_executable(iopddl solver.cc)
add_executable(iopddl_eval eval.cpp)
set_target_properties(iopddl_eval PROPERTIES OUTPUT_NAME eval)

# Commands register themselves, so an archive would leave them out.
file(GLOB command_sources CONFIGURE_DEPENDS src/cli/commands/*.cc)
add_executable(shardlens_program)
shardlens_add_unit(shardlens_program commands OPTIMISE -Og SOURCES ${command_sources})
set_target_properties(shardlens_program PROPERTIES OUTPUT_NAME shardlens)

foreach(program iopddl iopddl_eval shardlens_program)
  target_link_libraries(${program} PRIVATE shardlens_cli)
  if(SHARDLENS_STATIC)
    target_link_options(${program} PRIVATE -static)
    set_target_properties(${program} PROPERTIES LINK_SEARCH_END_STATIC ON)
  endif()
endforeach()

configure_file(benchmarks/layers-small.json example.json COPYONLY)
