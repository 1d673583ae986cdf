file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test_support PUBLIC
  SHARDLENS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC
  shardlens GTest::gmock nlohmann_json::nlohmann_json ZLIB::ZLIB
  absl::flat_hash_map absl::flat_hash_set absl::str_format)

# Test bodies take far longer to optimise than to run, so they are compiled
# without optimisation, against one shared precompiled header.
add_library(test_main OBJECT test_main.cc)
target_compile_options(test_main PUBLIC -O0)
target_link_libraries(test_main PUBLIC test_support)
target_precompile_headers(test_main PRIVATE
  <gmock/gmock.h> <gtest/gtest.h> <absl/status/statusor.h>
  <absl/strings/str_cat.h>)

# One program for each folder of src/.
foreach(part problem evaluate model reduce relax search solve report)
  file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cc)
  if(sources)
    add_executable(${part}_test ${sources})
    target_link_libraries(${part}_test PRIVATE test_main)
    target_precompile_headers(${part}_test REUSE_FROM test_main)
    add_test(NAME ${part} COMMAND ${part}_test)
  endif()
endforeach()
