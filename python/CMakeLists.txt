find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

# NO_EXTRAS leaves out link-time optimisation: the bindings do no heavy work.
pybind11_add_module(_native NO_EXTRAS native/module.cc native/run.cc)
target_link_libraries(_native PRIVATE shardlens)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Other extensions in the process may bring their own version of abseil.
  target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
endif()

if(SKBUILD)
  install(TARGETS _native DESTINATION shardlens)
endif()
