# Run by CPack. dpkg-shlibdeps cannot see the libraries that are loaded at first use, and their
# packages' names differ between releases.

execute_process(COMMAND dpkg-query --search ${CPACK_FAULTLINE_ON_DEMAND}
  OUTPUT_VARIABLE owners OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE ":[^\n]*" "" owners "${owners}")
string(REPLACE "\n" ", " CPACK_DEBIAN_PACKAGE_DEPENDS "${owners}")
