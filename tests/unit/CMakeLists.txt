find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

add_library(unit_support OBJECT EXCLUDE_FROM_ALL support.c)
target_include_directories(unit_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_compile_definitions(unit_support PUBLIC EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
target_link_libraries(unit_support PUBLIC faultline_settings ${CMOCKA_LIBRARY})

# From an archive each test takes only what it uses, which keeps its link short.
add_library(unit_product STATIC EXCLUDE_FROM_ALL)
target_link_libraries(unit_product PUBLIC faultline_objects ${FAULTLINE_COMPRESSORS})

add_custom_target(unit_tests)
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
if(APPLE)
  list(FILTER tests EXCLUDE REGEX "_linux\\.c$")
endif()
foreach(source ${tests})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  if(name MATCHES "^test_sdk_")
    target_link_libraries(${name} PRIVATE
      $<IF:$<BOOL:${FAULTLINE_SANITIZE}>,faultline_sdk_sanitized,faultline_sdk_internal>)
  endif()
  target_link_libraries(${name} PRIVATE unit_support unit_product)
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# These are part of the command, not of the library.
function(add_command_sources test pattern)
  list(FILTER FAULTLINE_COMMAND_SOURCES INCLUDE REGEX ${pattern})
  list(TRANSFORM FAULTLINE_COMMAND_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
  add_library(${test}_subject OBJECT EXCLUDE_FROM_ALL ${FAULTLINE_COMMAND_SOURCES})
  target_link_libraries(${test}_subject PRIVATE faultline_settings)
  # The linters read these files once, as part of the command.
  set_target_properties(${test}_subject PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(${test} PRIVATE ${test}_subject)
endfunction()
add_command_sources(test_build "^src/reload/(commands/|tool\\.c)")
add_command_sources(test_watcher "^src/reload/watch/")

# This is part of the reload agent.
if(NOT APPLE)
  target_sources(test_sdk_reload_pause_linux PRIVATE ../../sdk/reload/patching/pause_linux.c)
  target_link_options(test_sdk_reload_pause_linux PRIVATE LINKER:--wrap=syscall,--wrap=usleep)
endif()

# And these of the server.
set(store_sources ${FAULTLINE_SERVER_SOURCES})
list(FILTER store_sources INCLUDE REGEX "^src/triage/(events/sqlite|sql)/")
list(FILTER store_sources EXCLUDE REGEX "/postgres/")
list(TRANSFORM store_sources PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(event_store_subject OBJECT EXCLUDE_FROM_ALL ${store_sources})
target_link_libraries(event_store_subject PUBLIC faultline_settings SQLite::SQLite3)
set_target_properties(event_store_subject PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(test_event_counts PRIVATE event_store_subject)
target_link_libraries(test_event_store PRIVATE event_store_subject)

# The programs of tests/cluster need servers, so pytest runs them, from beside the command.
set(clickhouse_sources ${FAULTLINE_SERVER_SOURCES})
list(FILTER clickhouse_sources INCLUDE REGEX "^src/triage/events/clickhouse/")
list(TRANSFORM clickhouse_sources PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(clickhouse_subject OBJECT EXCLUDE_FROM_ALL ${clickhouse_sources})
target_link_libraries(clickhouse_subject PUBLIC faultline_settings)
set_target_properties(clickhouse_subject PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
file(GLOB programs CONFIGURE_DEPENDS ../cluster/*.c)
foreach(source ${programs})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE
    unit_support clickhouse_subject event_store_subject unit_product)
  add_dependencies(unit_tests ${name})
endforeach()
target_sources(event_views PRIVATE ../cluster/history/random_history.c)
