# What is installed, with its descriptions for find_package and pkg-config.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/signalbox")

# Installs the targets signalbox_<name> as signalbox::<name>.
function(signalbox_export export)
  foreach(name IN LISTS ARGN)
    set_target_properties(signalbox_${name} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS signalbox_${name} EXPORT ${export}
      INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  endforeach()
  install(EXPORT ${export} NAMESPACE signalbox:: DESTINATION "${package_folder}")
endfunction()

# signalbox_pkg_config(<module> <libs> [<required module>]) installs <module>.pc, which stays right
# when the installed tree is moved.
function(signalbox_pkg_config module libs)
  set(requires "${ARGN}")
  set(here "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY "${here}"
    OUTPUT_VARIABLE includedir)
  configure_file("${PROJECT_SOURCE_DIR}/cmake/module.pc.in" ${module}.pc @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${module}.pc"
    DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

function(signalbox_install_core)
  if(NOT SIGNALBOX_INSTALL)
    return()
  endif()
  signalbox_export(signalbox-targets signalbox static shared)
  install(DIRECTORY actors/include/ model/include/ TYPE INCLUDE)

  write_basic_package_version_file(signalbox-config-version.cmake COMPATIBILITY SameMinorVersion)
  install(FILES cmake/imports.cmake cmake/signalbox-config.cmake
    "${PROJECT_BINARY_DIR}/signalbox-config-version.cmake" DESTINATION "${package_folder}")

  # `pkg-config --static` cannot choose the archive while the shared library lies beside it.
  set(public "-lboost_json -lcaf_core -pthread")
  signalbox_pkg_config(signalbox "-lsignalbox ${public}")
  signalbox_pkg_config(signalbox-static
    "-l:libsignalbox.a -lcctz -lfmt -llmdb -lpugixml -lxxhash ${public}")

  install(FILES CHANGELOG.md README.md TYPE DOC)
  install(FILES LICENSE TYPE DOC RENAME copyright)
  install(DIRECTORY docs TYPE DOC)
endfunction()

# signalbox_install_addon(<name> [LIBS <linker flag>...] [DEBIAN <package>...]) installs the current
# folder's library as a component. signalbox-config.cmake finds what it links.
function(signalbox_install_addon name)
  if(NOT SIGNALBOX_INSTALL)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBS;DEBIAN")
  signalbox_export(signalbox-${name} ${name})
  install(DIRECTORY include/ TYPE INCLUDE)
  list(JOIN arg_LIBS " " libs)
  signalbox_pkg_config(signalbox-${name} "-lsignalbox_${name} ${libs}" signalbox)
  set_property(GLOBAL APPEND PROPERTY SIGNALBOX_DEBIAN_DEPENDS ${arg_DEBIAN})
endfunction()
