# Run on installing the wheel: copies the abseil libraries that `module` needs.

file(GET_RUNTIME_DEPENDENCIES MODULES "${module}"
  RESOLVED_DEPENDENCIES_VAR libraries
  PRE_INCLUDE_REGEXES "^libabsl_" PRE_EXCLUDE_REGEXES ".")
foreach(library IN LISTS libraries)
  # Under the name that the loader asks for: a wheel cannot hold links.
  cmake_path(GET library FILENAME name)
  file(REAL_PATH "${library}" original)
  file(INSTALL "${original}" RENAME "${name}"
    DESTINATION "${CMAKE_INSTALL_PREFIX}/shardlens/libraries")
endforeach()
