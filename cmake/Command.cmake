# The faultline command. Each shared library adds to its start-up time, so it takes the library's
# objects directly, and the small libraries as archives where the system has those.

find_library(LIBDEFLATE_ARCHIVE NAMES libdeflate.a deflate REQUIRED)
find_library(ZSTD_ARCHIVE NAMES libzstd.a zstd REQUIRED)
find_path(YAML_INCLUDE_DIR yaml.h REQUIRED)
find_library(YAML_ARCHIVE NAMES libyaml.a yaml REQUIRED)

function(faultline_make_program target)
  target_sources(${target} PRIVATE ${FAULTLINE_PROGRAM_SOURCES})
  target_include_directories(${target} SYSTEM PRIVATE ${YAML_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE
    faultline_objects ${LIBDEFLATE_ARCHIVE} ${ZSTD_ARCHIVE} ${YAML_ARCHIVE})
  faultline_optimise_at_link_time(${target})
  if(APPLE)
    target_link_options(${target} PRIVATE LINKER:-dead_strip)
  else()
    target_link_options(${target} PRIVATE LINKER:--as-needed,--gc-sections)
  endif()
  # The tests start the sanitized programs thousands of times; so linked, a start costs a third less.
  if(FAULTLINE_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    target_link_options(${target} PRIVATE -static-libasan -static-libubsan -no-pie)
  endif()
endfunction()

# Writes a file's bytes as generated/NAME, which an array's initialiser includes.
function(faultline_embed path name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${bytes}")
  file(CONFIGURE OUTPUT generated/${name} CONTENT "${bytes}")
endfunction()

add_executable(faultline_command ${FAULTLINE_COMMAND_SOURCES})
set_target_properties(faultline_command PROPERTIES OUTPUT_NAME faultline)
faultline_make_program(faultline_command)
add_dependencies(faultline_command faultline_inject faultline_reload)

file(RELATIVE_PATH libexec_from_command
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/faultline)
target_compile_definitions(faultline_command PRIVATE
  FL_LIBEXEC_FROM_COMMAND="${libexec_from_command}")

foreach(shell bash zsh fish)
  faultline_embed(src/cli/shells/completion.${shell} completion_${shell}.inc)
endforeach()
target_include_directories(faultline_command PRIVATE ${PROJECT_BINARY_DIR}/generated)
