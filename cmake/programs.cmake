# iopddl and eval, and a problem to try them on.

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.cc)
add_library(shardlens_cli STATIC ${cli_sources})
target_include_directories(shardlens_cli PUBLIC src)
target_link_libraries(shardlens_cli
  PUBLIC shardlens
  PRIVATE absl::str_format Threads::Threads)
shardlens_unite_by_folder(shardlens_cli)

add_executable(iopddl solver.cc)
add_executable(iopddl_eval eval.cpp)
set_target_properties(iopddl_eval PROPERTIES OUTPUT_NAME eval)

foreach(program iopddl iopddl_eval)
  target_link_libraries(${program} PRIVATE shardlens_cli)
  if(SHARDLENS_STATIC)
    target_link_options(${program} PRIVATE -static)
    set_target_properties(${program} PROPERTIES LINK_SEARCH_END_STATIC ON)
  endif()
endforeach()

configure_file(benchmarks/layers-small.json example.json COPYONLY)
