find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

# NO_EXTRAS leaves out link-time optimisation: the bindings do no heavy work.
file(GLOB sources CONFIGURE_DEPENDS native/*.cc)
pybind11_add_module(_native NO_EXTRAS ${sources})
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(_native PRIVATE shardlens)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Other extensions in the process may bring their own version of abseil.
  target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
endif()

if(SKBUILD)
  install(TARGETS _native DESTINATION shardlens)
endif()
