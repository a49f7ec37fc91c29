# A libFuzzer program for each file in fuzz/targets, in the build's folder targets/.

target_compile_options(faultline_sanitizers INTERFACE -O1 -gline-tables-only -UNDEBUG
  -fno-omit-frame-pointer -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_link_options(faultline_sanitizers INTERFACE -fsanitize=fuzzer,address,undefined -fuse-ld=lld-19)
set_property(SOURCE src/base/arena.c src/demangle/swift/tree.c
  APPEND PROPERTY COMPILE_DEFINITIONS FL_ARENA_SEPARATE_BLOCKS)

# The parsers that are in the command or the server, not in the library.
set(program_parsers
  "reload/(app|connection|patch|tool|usb)"
  "reload/(binaries|commands|elf|layout|macho|objc|swift)/"
  "reload/session/(checked_link|stages|target)"
  server/accounts/browser
  "server/dashboard/(parameters|periods)"
  "server/http/(answer|listener|request|router)"
  "server/ingest/(dsn_key|encoding|form_event|merged_json|message_pack|multipart)"
  "server/(log|roles|setting)"
  server/symbolicator/rewrite_rules
  triage/packing
  triage/events/
  triage/grouping/
  triage/intake/
  triage/queue/kafka/record
  triage/sql/sql
)
list(JOIN program_parsers "|" pattern)
set(sources ${FAULTLINE_COMMAND_SOURCES} ${FAULTLINE_SERVER_SOURCES})
list(FILTER sources INCLUDE REGEX "^src/(${pattern})")

list(APPEND sources sdk/crash/delivery/dsn.c sdk/crash/delivery/pauses.c sdk/crash/history/tally.c
  sdk/crash/monitors/mach_message.c sdk/guard/hook/encoding.c)

find_library(BROTLI_LIBRARY brotlidec REQUIRED)
find_library(YAML_LIBRARY yaml REQUIRED)
find_package(SQLite3 3.35 REQUIRED)
add_library(fuzz_product STATIC ${FAULTLINE_LIBRARY_SOURCES} ${FAULTLINE_PROGRAM_SOURCES} ${sources})
target_link_libraries(fuzz_product PUBLIC faultline_settings ${FAULTLINE_COMPRESSORS} ${YAML_LIBRARY}
  ${BROTLI_LIBRARY} SQLite::SQLite3)
set_property(SOURCE ${sources} APPEND PROPERTY INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/sdk)
# The parsers' neighbours in their files need the rest of the server, which is left out.
set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS -ffunction-sections)
target_link_options(fuzz_product INTERFACE LINKER:--gc-sections)

file(GLOB sources CONFIGURE_DEPENDS fuzz/support/*.c)
add_library(fuzz_support STATIC ${sources})
target_include_directories(fuzz_support PUBLIC fuzz sdk)
target_link_libraries(fuzz_support PUBLIC fuzz_product)

file(GLOB sources CONFIGURE_DEPENDS fuzz/targets/*.c)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY targets)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
endforeach()
target_link_options(fuzz_build_commands PRIVATE -Wl,--wrap=fl_file_read)
target_link_options(fuzz_clickhouse_rows PRIVATE -Wl,--wrap=fl_transfer_run)
target_link_options(fuzz_patches PRIVATE -Wl,--wrap=fl_tool_run)
