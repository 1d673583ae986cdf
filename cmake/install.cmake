# Installs the library, its headers, its CMake package and the programs.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/shardlens)

install(TARGETS shardlens EXPORT shardlens-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/shardlens TYPE INCLUDE)
install(EXPORT shardlens-targets NAMESPACE shardlens:: DESTINATION ${package_dir})

write_basic_package_version_file(shardlens-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES
  cmake/link_by_name.cmake cmake/shardlens-config.cmake
  ${PROJECT_BINARY_DIR}/shardlens-config-version.cmake
  DESTINATION ${package_dir})

if(TARGET iopddl)
  install(TARGETS iopddl shardlens_program)
  # Installed under another name, because `eval` is a shell builtin.
  install(PROGRAMS $<TARGET_FILE:iopddl_eval> TYPE BIN RENAME iopddl-eval)
  # It is copied as it is, so it must be built with its final run-time path.
  set_target_properties(iopddl_eval PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
endif()
