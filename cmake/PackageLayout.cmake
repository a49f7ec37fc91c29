# Run by CPack on the staged files: puts them where Debian looks for them.

set(usr ${CPACK_TEMPORARY_DIRECTORY}/usr)

file(MAKE_DIRECTORY ${usr}/lib/systemd/system ${usr}/share/doc/faultline)
file(RENAME ${usr}/share/faultline/faultline.service ${usr}/lib/systemd/system/faultline.service)
file(RENAME ${usr}/share/zsh/site-functions ${usr}/share/zsh/vendor-completions)
file(COPY_FILE ${CPACK_RESOURCE_FILE_LICENSE} ${usr}/share/doc/faultline/copyright)
execute_process(COMMAND gzip --best --no-name ${usr}/share/man/man1/faultline.1
  COMMAND_ERROR_IS_FATAL ANY)
