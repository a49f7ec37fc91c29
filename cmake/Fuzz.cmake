# A libFuzzer program for each file in fuzz/targets, in the build's folder targets/.

target_compile_options(faultline_sanitizers INTERFACE -O1 -gline-tables-only -UNDEBUG
  -fno-omit-frame-pointer -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_link_options(faultline_sanitizers INTERFACE -fsanitize=fuzzer,address,undefined -fuse-ld=lld-19)
set_property(SOURCE src/base/arena.c src/demangle/swift/tree.c
  APPEND PROPERTY COMPILE_DEFINITIONS FL_ARENA_SEPARATE_BLOCKS)

# The parsers that are in the command or the server, not in the library.
set(program_parsers
  reload/commands/
  "reload/(binaries/elf_tables|elf/object_file|layout/|macho/object_)"
  reload/tool
  "server/ingest/(form_event|merged_json|message_pack|multipart)"
  "server/(log|roles|setting)"
  server/symbolicator/rewrite_rules
  triage/packing
  triage/grouping/
  triage/intake/
)
list(JOIN program_parsers "|" pattern)
set(sources ${FAULTLINE_COMMAND_SOURCES} ${FAULTLINE_SERVER_SOURCES})
list(FILTER sources INCLUDE REGEX "^src/(${pattern})")

find_library(YAML_LIBRARY yaml REQUIRED)
add_library(fuzz_product STATIC ${FAULTLINE_LIBRARY_SOURCES} ${FAULTLINE_PROGRAM_SOURCES} ${sources})
target_link_libraries(fuzz_product PUBLIC faultline_settings ${FAULTLINE_COMPRESSORS} ${YAML_LIBRARY})

file(GLOB sources CONFIGURE_DEPENDS fuzz/support/*.c)
add_library(fuzz_support STATIC ${sources})
target_include_directories(fuzz_support PUBLIC fuzz)
target_link_libraries(fuzz_support PUBLIC fuzz_product)

file(GLOB sources CONFIGURE_DEPENDS fuzz/targets/*.c)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY targets)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
endforeach()
target_link_options(fuzz_build_commands PRIVATE -Wl,--wrap=fl_file_read)
