include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/signalbox")

set_target_properties(signalbox_actors PROPERTIES EXPORT_NAME signalbox)
set_target_properties(signalbox_persistence PROPERTIES EXPORT_NAME persistence)
set_target_properties(signalbox_model PROPERTIES EXPORT_NAME model)
install(TARGETS signalbox_actors signalbox_persistence signalbox_model
  EXPORT signalbox-targets
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY actors/include/ model/include/ TYPE INCLUDE)

install(EXPORT signalbox-targets NAMESPACE signalbox:: DESTINATION "${package_folder}")
write_basic_package_version_file(signalbox-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES
    cmake/imports.cmake
    cmake/signalbox-config.cmake
    "${PROJECT_BINARY_DIR}/signalbox-config-version.cmake"
  DESTINATION "${package_folder}")
install(FILES LICENSE TYPE DOC)
