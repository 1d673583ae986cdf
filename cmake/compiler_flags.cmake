# Flags for this project's own targets; none reaches a project that uses it.
# There is no -march: the kernels choose their instructions at run time.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

add_compile_options(
  -Wall -Wextra -Wconversion -Wshadow -Wno-sign-conversion -Wno-sign-compare
  # Designated initializers leave fields at their defaults on purpose.
  -Wno-missing-field-initializers
  # No fused multiply-add, so that all versions of the kernels round alike.
  -ffp-contract=off
  # Lets position-independent code inline its own functions.
  -fno-semantic-interposition)

# GCC 12 sees overlaps that are not there in std::string's own operations.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)
endif()

if(SHARDLENS_WERROR)
  add_compile_options(-Werror)
endif()

if(SHARDLENS_SANITIZE)
  add_compile_options(-fsanitize=${SHARDLENS_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SHARDLENS_SANITIZE})
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()

# With CMAKE_UNITY_BUILD, each folder of the target becomes one unit, so that its
# headers are parsed once. That shortens the sanitizer builds and clang-tidy.
# Other builds go without, so that they notice a missing #include.
function(shardlens_unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  # Each version of the kernels compiles the same header in its own way.
  list(FILTER sources EXCLUDE REGEX "src/solver/relax/kernels[a-z0-9_]*\\.cc$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()
