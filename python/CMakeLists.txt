find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

# The bindings do no heavy work: hence -O1, and NO_EXTRAS against link-time optimisation.
file(GLOB sources CONFIGURE_DEPENDS native/*.cc)
pybind11_add_module(_native NO_EXTRAS ${sources})
shardlens_unite_by_folder(_native)
target_compile_options(_native PRIVATE $<$<CONFIG:Release>:-O1>)
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(_native PRIVATE shardlens)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Other extensions in the process may bring their own version of abseil.
  target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
endif()

if(SKBUILD)
  # The wheel carries the shared libraries of abseil, because Debian's archives are
  # not position-independent. Unlike RUNPATH, RPATH also serves their own needs.
  set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/libraries)
  target_link_options(_native PRIVATE LINKER:--disable-new-dtags)
  install(TARGETS _native DESTINATION shardlens)
  install(CODE "set(module \"$<TARGET_FILE:_native>\")")
  install(SCRIPT ${PROJECT_SOURCE_DIR}/cmake/bundle_abseil.cmake)
endif()
