# A user's project. check.sh builds it in both of the ways below.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(SHARDLENS_CHECKOUT)
  add_subdirectory(${SHARDLENS_CHECKOUT} shardlens)
  if(TARGET test_support OR TARGET iopddl)
    message(FATAL_ERROR "add_subdirectory brought in more than the library")
  endif()
else()
  find_package(shardlens 0.1 REQUIRED)
endif()

add_executable(consumer main.cc)
target_link_libraries(consumer PRIVATE shardlens::shardlens)
