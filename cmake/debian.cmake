# One Debian package of the program, the libraries and their headers. scripts/package makes it.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Signalbox project")
set(CPACK_PACKAGE_DESCRIPTION
  "Signalbox runs BPMN processes and CMMN cases inside a C++ service, on a store
that is a folder on the disk. This package has the static and shared libraries,
their headers, and the program that checks, tests, simulates and serves models.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# dpkg-shlibdeps finds what the binaries load. These are what a user's build needs, and time zones.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
get_property(addons_need GLOBAL PROPERTY SIGNALBOX_DEBIAN_DEPENDS)
set(depends libboost-json${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev libcaf-dev libcctz-dev
  libfmt-dev liblmdb-dev libpugixml-dev libxxhash-dev tzdata ${addons_need})
list(REMOVE_DUPLICATES depends)
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
