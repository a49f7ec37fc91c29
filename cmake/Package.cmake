# The .deb of `make package`: what Install.cmake installs, under /usr.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Faultline authors")
set(CPACK_PACKAGE_DESCRIPTION
  "Turns the crash reports of native apps into functions, files and lines.
It holds the command, the server with its crash inbox, the C library,
the crash SDK, the Objective-C guards and the hot reload agent.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
# For linking libfaultline.a.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libdeflate-dev, libsimdjson-dev, libzstd-dev")

get_property(CPACK_FAULTLINE_ON_DEMAND GLOBAL PROPERTY FAULTLINE_ON_DEMAND)
list(TRANSFORM CPACK_FAULTLINE_ON_DEMAND PREPEND "*/${CMAKE_LIBRARY_ARCHITECTURE}/")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageDepends.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/PackageLayout.cmake)
include(CPack)
