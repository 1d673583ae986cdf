find_package(GTest REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support PUBLIC shardlens GTest::gmock nlohmann_json::nlohmann_json)

# One program for each folder of src/.
foreach(part problem evaluate model reduce relax search solve report)
  file(GLOB sources CONFIGURE_DEPENDS ${part}/*_test.cc)
  if(sources)
    add_executable(${part}_test ${sources})
    target_link_libraries(${part}_test PRIVATE test_support GTest::gtest_main)
    add_test(NAME ${part} COMMAND ${part}_test)
  endif()
endforeach()
