cmake_minimum_required(VERSION 3.22)
project(faultline VERSION 0.1.0 DESCRIPTION "Crash symbolicator" LANGUAGES C CXX)

option(FAULTLINE_SANITIZE "Build the programs with ASan and UBSan, and no libfaultline" OFF)
option(FAULTLINE_FUZZ "Build only the fuzz targets, which need clang" OFF)
option(FAULTLINE_SDK_ONLY "Build only the crash SDK, which needs no other library" OFF)
option(FAULTLINE_UNIT_TESTS "Build the unit tests, which need cmocka" OFF)
option(FAULTLINE_WERROR "Treat compiler warnings as errors" OFF)
option(FAULTLINE_LTO "Optimise the command and the shared library at link time" ON)

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Sources.cmake)
if(NOT FAULTLINE_FUZZ)
  include(cmake/Sdk.cmake)
  include(cmake/Guard.cmake)
  include(cmake/Reload.cmake)
endif()
if(FAULTLINE_SDK_ONLY)
  return()
endif()

include(cmake/Dependencies.cmake)

# What every part of the product is compiled and linked with.
add_library(faultline_settings INTERFACE)
target_include_directories(faultline_settings INTERFACE src include)
target_compile_definitions(faultline_settings INTERFACE
  _GNU_SOURCE
  FL_VERSION="${PROJECT_VERSION}")
target_link_libraries(faultline_settings INTERFACE faultline_dependencies faultline_sanitizers)

if(FAULTLINE_FUZZ)
  include(cmake/Fuzz.cmake)
  return()
endif()

add_library(faultline_objects OBJECT ${FAULTLINE_LIBRARY_SOURCES})
target_link_libraries(faultline_objects PUBLIC faultline_settings)
faultline_optimise_at_link_time(faultline_objects)

if(SKBUILD)
  include(cmake/Python.cmake)
elseif(FAULTLINE_COMMAND_SOURCES)
  include(cmake/Command.cmake)
  include(cmake/Server.cmake)
endif()

if(FAULTLINE_SANITIZE)
  include(cmake/SanitizedSdk.cmake)
else()
  include(cmake/Libraries.cmake)
  if(TARGET faultline_command)
    include(cmake/Install.cmake)
  endif()
  if(APPLE)
    include(cmake/Simulator.cmake)
  endif()
endif()

if(FAULTLINE_UNIT_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
