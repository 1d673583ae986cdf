# Linked as the contest's framework is, with a bare `-static` among its libraries.
cmake_minimum_required(VERSION 3.22)
project(framework LANGUAGES CXX)

if(SHARDLENS_CHECKOUT)
  add_subdirectory(${SHARDLENS_CHECKOUT} shardlens)
else()
  find_package(shardlens REQUIRED)
endif()

add_executable(consumer main.cc)
target_link_libraries(consumer -static shardlens::shardlens)
