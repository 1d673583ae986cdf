# CMake names a shared library by its path, which a program that is linked with
# `-static` cannot use. Given `-lz` instead, the linker itself picks libz.so or
# libz.a. The installed package uses this file too.

function(shardlens_link_abseil_by_name)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "^absl::")
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type STREQUAL "SHARED_LIBRARY")
      continue()
    endif()
    get_target_property(configurations ${target} IMPORTED_CONFIGURATIONS)
    foreach(configuration IN LISTS configurations)
      get_target_property(path ${target} IMPORTED_LOCATION_${configuration})
      string(REGEX REPLACE "\\.so[.0-9]*$" ".so" path "${path}")
      if(EXISTS "${path}")
        set_target_properties(${target} PROPERTIES
          IMPORTED_LOCATION_${configuration} "${path}"
          IMPORTED_NO_SONAME_${configuration} ON)
      endif()
    endforeach()
  endforeach()
endfunction()

# Defines shardlens::zlib, after find_package(ZLIB).
function(shardlens_link_zlib_by_name)
  if(TARGET shardlens::zlib)
    return()
  elseif(ZLIB_LIBRARIES MATCHES "^[^;]*\\.so$")
    add_library(shardlens::zlib SHARED IMPORTED)
    set_target_properties(shardlens::zlib PROPERTIES
      IMPORTED_LOCATION "${ZLIB_LIBRARIES}" IMPORTED_NO_SONAME ON
      INTERFACE_INCLUDE_DIRECTORIES "${ZLIB_INCLUDE_DIRS}")
  else()
    add_library(shardlens::zlib INTERFACE IMPORTED)
    target_link_libraries(shardlens::zlib INTERFACE ZLIB::ZLIB)
  endif()
endfunction()
