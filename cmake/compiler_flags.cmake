# Flags for this project's own targets; none reaches a project that uses it.
# There is no -march: the kernels choose their instructions at run time.

if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
   OR (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14))
  message(FATAL_ERROR
    "shardlens needs GCC 12 or later, or Clang 14 or later, but the compiler is "
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Choose another in a "
    "new build folder, such as with CXX=g++-12.")
endif()

# What is installed keeps finding libraries that came through CMAKE_PREFIX_PATH.
if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
endif()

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
