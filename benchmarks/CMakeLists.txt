add_executable(generate_problem generate_problem.cc)
target_link_libraries(generate_problem PRIVATE shardlens)

if(NOT SHARDLENS_BUILD_BENCHMARKS)
  return()
endif()

# Each micro/NAME.cc becomes the program benchmarks/NAME.
file(GLOB sources CONFIGURE_DEPENDS micro/*.cc)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PRIVATE
    shardlens benchmark::benchmark_main nlohmann_json::nlohmann_json ZLIB::ZLIB
    absl::hash absl::str_format)
endforeach()
