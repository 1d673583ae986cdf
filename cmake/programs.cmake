# iopddl, eval and shardlens, and a problem to try them on.

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cc)
add_library(shardlens_cli STATIC ${cli_sources})
target_include_directories(shardlens_cli PUBLIC src)
target_link_libraries(shardlens_cli
  PUBLIC shardlens absl::str_format
  PRIVATE CLI11::CLI11 Threads::Threads)
shardlens_unite_by_folder(shardlens_cli)
# CLI11 takes many seconds to optimise, and runs once.
set_source_files_properties(src/cli/parse.cc PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(iopddl solver.cc)
add_executable(iopddl_eval eval.cpp)
set_target_properties(iopddl_eval PROPERTIES OUTPUT_NAME eval)

# Commands register themselves, so an archive would leave them out.
file(GLOB command_sources CONFIGURE_DEPENDS src/cli/commands/*.cc)
add_executable(shardlens_program ${command_sources})
set_target_properties(shardlens_program PROPERTIES OUTPUT_NAME shardlens)
shardlens_unite_by_folder(shardlens_program)

foreach(program iopddl iopddl_eval shardlens_program)
  target_link_libraries(${program} PRIVATE shardlens_cli)
  if(SHARDLENS_STATIC)
    target_link_options(${program} PRIVATE -static)
    set_target_properties(${program} PROPERTIES LINK_SEARCH_END_STATIC ON)
  endif()
endforeach()

configure_file(benchmarks/layers-small.json example.json COPYONLY)
