option(SIGNALBOX_MIMALLOC "Link mimalloc, if it is found, into the project's own programs" ON)

# For programs only: a host chooses its own allocator, and a sanitizer brings one.
add_library(signalbox_allocator INTERFACE)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if(SIGNALBOX_MIMALLOC AND NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES "-fsanitize")
  find_package(mimalloc CONFIG QUIET)
  if(mimalloc_FOUND)
    target_link_libraries(signalbox_allocator INTERFACE $<LINK_ONLY:mimalloc>)
    set_target_properties(mimalloc PROPERTIES IMPORTED_GLOBAL ON)
  endif()
endif()

add_subdirectory(cli)
# In this order, since each may use those before it.
foreach(addon scenario store simulation console server kafka)
  add_subdirectory(${addon})
endforeach()
