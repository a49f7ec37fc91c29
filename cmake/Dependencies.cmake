# Finds the system's libraries. Defines faultline_dependencies, which is all of them but the two
# compressors: the command and the libraries link those differently.

find_program(HOMEBREW brew)
if(APPLE AND HOMEBREW)
  execute_process(COMMAND ${HOMEBREW} --prefix
    OUTPUT_VARIABLE homebrew_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND CMAKE_PREFIX_PATH ${homebrew_prefix}/opt/libarchive ${homebrew_prefix}/opt/curl
    ${homebrew_prefix}/opt/expat ${homebrew_prefix}/opt/zlib ${homebrew_prefix}/opt/libpq
    ${homebrew_prefix})
endif()

find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(EXPAT REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)

find_path(CURL_INCLUDE_DIR curl/curl.h REQUIRED)
find_library(CURL_LIBRARY curl REQUIRED)
find_path(LIBIBERTY_INCLUDE_DIR libiberty/demangle.h REQUIRED)
find_library(LIBIBERTY_LIBRARY libiberty.a REQUIRED)
find_path(LIBDEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(LIBDEFLATE_LIBRARY deflate REQUIRED)
find_path(USBMUXD_INCLUDE_DIR usbmuxd.h REQUIRED)
find_library(USBMUXD_LIBRARY usbmuxd-2.0 REQUIRED)
find_path(ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

# A library that is opened at first use is needed only by name. Homebrew's are off the loader's
# search path.
function(faultline_load_on_demand macro library)
  set(name ${library})
  if(NOT APPLE)
    execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${CMAKE_READELF} --dynamic ${library}
      OUTPUT_VARIABLE dynamic_section COMMAND_ERROR_IS_FATAL ANY)
    if(NOT dynamic_section MATCHES "soname: \\[([^]]+)\\]")
      message(FATAL_ERROR "${library} is not a shared library")
    endif()
    set(name ${CMAKE_MATCH_1})
    set_property(GLOBAL APPEND PROPERTY FAULTLINE_ON_DEMAND ${name})
  endif()
  if(ARGN)
    set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_DEFINITIONS ${macro}="${name}")
  else()
    target_compile_definitions(faultline_dependencies INTERFACE ${macro}="${name}")
  endif()
endfunction()

set_property(SOURCE src/io/xml.c APPEND PROPERTY INCLUDE_DIRECTORIES ${EXPAT_INCLUDE_DIRS})

add_library(faultline_dependencies INTERFACE)
target_include_directories(faultline_dependencies SYSTEM INTERFACE
  ${CURL_INCLUDE_DIR} ${OPENSSL_INCLUDE_DIR} ${ZLIB_INCLUDE_DIRS} ${USBMUXD_INCLUDE_DIR}
  ${LibArchive_INCLUDE_DIRS} ${LIBIBERTY_INCLUDE_DIR} ${LIBDEFLATE_INCLUDE_DIR} ${ZSTD_INCLUDE_DIR})
target_link_libraries(faultline_dependencies INTERFACE
  simdjson::simdjson ${LIBIBERTY_LIBRARY} Iconv::Iconv Threads::Threads ${CMAKE_DL_LIBS})
faultline_load_on_demand(FL_EXPAT_NAME ${EXPAT_LIBRARIES} src/io/xml.c)
faultline_load_on_demand(FL_LIBARCHIVE_NAME ${LibArchive_LIBRARIES})
faultline_load_on_demand(FL_LIBCRYPTO_NAME ${OPENSSL_CRYPTO_LIBRARY})
faultline_load_on_demand(FL_LIBCURL_NAME ${CURL_LIBRARY})
faultline_load_on_demand(FL_LIBUSBMUXD_NAME ${USBMUXD_LIBRARY} src/reload/usb.c)
faultline_load_on_demand(FL_ZLIB_NAME ${ZLIB_LIBRARIES})

set(FAULTLINE_COMPRESSORS ${LIBDEFLATE_LIBRARY} ${ZSTD_LIBRARY})
