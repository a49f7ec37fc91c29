# What `make install` installs. The tree can be moved: nothing in it names the prefix.

include(CMakePackageConfigHelpers)

install(TARGETS faultline_command)
install(TARGETS faultline_server faultline_inject faultline_reload
  DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/faultline)
install(TARGETS faultline faultline_static faultline_sdk faultline_sdk_static
  faultline_guard faultline_guard_static faultline_reload faultline_reload_static EXPORT faultline)
install(DIRECTORY include/faultline TYPE INCLUDE)
install(FILES docs/faultline.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES src/cli/shells/completion.bash RENAME faultline
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES src/cli/shells/completion.fish RENAME faultline.fish
  DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES src/cli/shells/completion.zsh RENAME _faultline
  DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES deploy/faultline.service deploy/nginx.conf docs/openapi.yaml
  DESTINATION ${CMAKE_INSTALL_DATADIR}/faultline)
install(DIRECTORY deploy/cluster DESTINATION ${CMAKE_INSTALL_DATADIR}/faultline)

# Off the PATH, so that they stand in for Apple's tools only where a user asks for it.
file(RELATIVE_PATH command_from_links
  ${CMAKE_INSTALL_FULL_LIBEXECDIR}/faultline ${CMAKE_INSTALL_FULL_BINDIR}/faultline)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
foreach(tool atos symbolicatecrash)
  file(CREATE_LINK ${command_from_links} ${PROJECT_BINARY_DIR}/package/${tool} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/package/${tool}
    DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/faultline)
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/faultline)
install(EXPORT faultline NAMESPACE faultline:: FILE faultline-config.cmake
  DESTINATION ${package_folder})
write_basic_package_version_file(package/faultline-config-version.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/faultline-config-version.cmake
  DESTINATION ${package_folder})

set(pkgconfig_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH include_from_pkgconfig ${pkgconfig_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(static_flags ${FAULTLINE_STATIC_DEPENDENCIES})
list(TRANSFORM static_flags PREPEND -l REGEX "^[^/]")
list(JOIN static_flags " " static_flags)
set(sdk_flags -pthread)
if(NOT APPLE)
  string(APPEND sdk_flags " -ldl -Wl,--build-id")
endif()
foreach(module faultline faultline-static faultline-sdk faultline-sdk-static
    faultline-guard faultline-guard-static faultline-reload)
  configure_file(cmake/${module}.pc.in package/${module}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/${module}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
