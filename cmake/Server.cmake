# faultline-server, which `faultline serve` executes.

find_path(MICROHTTPD_INCLUDE_DIR microhttpd.h REQUIRED)
find_library(MICROHTTPD_LIBRARY microhttpd REQUIRED)
find_package(SQLite3 3.35 REQUIRED)
find_package(PostgreSQL 12 REQUIRED)
find_path(ARGON2_INCLUDE_DIR argon2.h REQUIRED)
find_library(ARGON2_LIBRARY argon2 REQUIRED)
find_path(BROTLI_INCLUDE_DIR brotli/decode.h REQUIRED)
find_library(BROTLI_LIBRARY brotlidec REQUIRED)

add_executable(faultline_server ${FAULTLINE_SERVER_SOURCES})
set_target_properties(faultline_server PROPERTIES OUTPUT_NAME faultline-server)
target_include_directories(faultline_server SYSTEM PRIVATE
  ${MICROHTTPD_INCLUDE_DIR} ${ARGON2_INCLUDE_DIR} ${BROTLI_INCLUDE_DIR})
target_link_libraries(faultline_server PRIVATE
  ${MICROHTTPD_LIBRARY} SQLite::SQLite3 ${ARGON2_LIBRARY} ${BROTLI_LIBRARY})
target_link_libraries(faultline_server PRIVATE PostgreSQL::PostgreSQL)
find_path(RDKAFKA_INCLUDE_DIR librdkafka/rdkafka.h REQUIRED)
find_library(RDKAFKA_LIBRARY rdkafka REQUIRED)
target_include_directories(faultline_server SYSTEM PRIVATE ${RDKAFKA_INCLUDE_DIR})
target_link_libraries(faultline_server PRIVATE ${RDKAFKA_LIBRARY})
faultline_make_program(faultline_server)
if(FAULTLINE_SANITIZE_THREADS)
  target_sources(faultline_server PRIVATE tests/stress/c11_threads.c)
endif()

# The server carries its OpenAPI description as an array of bytes.
faultline_embed(docs/openapi.yaml openapi.inc)
target_include_directories(faultline_server PRIVATE ${PROJECT_BINARY_DIR}/generated)

# And the dashboard's files likewise.
set(web ${PROJECT_SOURCE_DIR}/src/server/web)
file(GLOB_RECURSE web_names CONFIGURE_DEPENDS RELATIVE ${web}
  ${web}/*.html ${web}/*.js ${web}/*.css ${web}/*.svg)
list(TRANSFORM web_names PREPEND ${web}/ OUTPUT_VARIABLE web_files)
add_custom_command(OUTPUT generated/web_files.inc
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${web} "-DNAMES=${web_names}" -DOUTPUT=generated/web_files.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedWeb.cmake
  DEPENDS ${web_files} cmake/EmbedWeb.cmake
  VERBATIM)
target_sources(faultline_server PRIVATE generated/web_files.inc)
