# Imports a library that ships no CMake package as signalbox_dependency::<name>.
function(signalbox_import name header library)
  if(NOT TARGET signalbox_dependency::${name})
    find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
    find_library(${name}_LIBRARY ${library} REQUIRED)
    add_library(signalbox_dependency::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(signalbox_dependency::${name} PROPERTIES
      IMPORTED_LOCATION "${${name}_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}")
  endif()
endfunction()

signalbox_import(caf caf/actor_system.hpp caf_core)
signalbox_import(cctz cctz/time_zone.h cctz)
signalbox_import(lmdb lmdb.h lmdb)
signalbox_import(xxhash xxhash.h xxhash)
