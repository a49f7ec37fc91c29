# libfaultline-sdk, which runs inside an app, and the library that `faultline run` injects. They
# need only the C library, which the links of the shared ones prove.

find_package(Threads REQUIRED)

# The objects of one build of the SDK. Calls are bound at load: binding one lazily would run the
# loader in a crashing process.
function(faultline_add_sdk_objects target)
  add_library(${target} OBJECT ${ARGN})
  target_include_directories(${target} PUBLIC src sdk include)
  target_compile_definitions(${target} PUBLIC _GNU_SOURCE FL_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE
    -ffunction-sections -fdata-sections -fasynchronous-unwind-tables -fno-omit-frame-pointer
    $<$<NOT:$<PLATFORM_ID:Darwin,iOS>>:-fno-plt>)
  # Built for size, as Xcode builds a release. GCC would then copy with x86's string
  # instructions, which start slowly.
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Os>)
  if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(${target} PRIVATE -mstringop-strategy=libcall)
  endif()
  target_link_libraries(${target} PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

# Handlers stay installed, so the library is never unloaded.
function(faultline_link_sdk_library target exports)
  if(APPLE)
    target_link_options(${target} PRIVATE LINKER:-dead_strip)
  else()
    target_link_options(${target} PRIVATE
      LINKER:--as-needed,--gc-sections,--no-undefined,--build-id,-z,now,-z,nodelete
      LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${exports})
  endif()
endfunction()

# Offers a library and its static twin to other CMake projects.
function(faultline_export_sdk_library name)
  foreach(library ${name} ${name}_static)
    set_target_properties(faultline_${library} PROPERTIES EXPORT_NAME ${library})
    target_include_directories(faultline_${library} INTERFACE
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  endforeach()
endfunction()

# An archive of these object libraries. It has one member, so that its hidden names cannot clash
# with an app's.
function(faultline_add_merged_archive target name)
  set(member ${PROJECT_BINARY_DIR}/${name}.o)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  set(make_member COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o ${member} ${objects})
  if(NOT APPLE)
    list(APPEND make_member -Wl,--gc-sections,--gc-keep-exported,--force-group-allocation
      COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${member})
  endif()
  add_custom_command(OUTPUT ${member} ${make_member}
    DEPENDS ${objects}
    COMMENT "Merging the objects of lib${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${target} STATIC ${member})
  add_dependencies(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C)
endfunction()

faultline_add_sdk_objects(faultline_sdk_objects ${FAULTLINE_SDK_SOURCES})
faultline_add_sdk_objects(faultline_sdk_core ${FAULTLINE_CORE_SOURCES})
# The linters read the core's files once, as part of libfaultline.
set_target_properties(faultline_sdk_core PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# For tests, which reach the hidden names too.
add_library(faultline_sdk_internal STATIC EXCLUDE_FROM_ALL)
set_target_properties(faultline_sdk_internal PROPERTIES OUTPUT_NAME faultline-sdk-internal)
target_link_libraries(faultline_sdk_internal PUBLIC faultline_sdk_objects faultline_sdk_core)

add_library(faultline_inject SHARED)
set_target_properties(faultline_inject PROPERTIES OUTPUT_NAME faultline-inject)
faultline_link_sdk_library(faultline_inject inject-exports.map)
if(NOT APPLE)
  # Its calls stay with its own SDK, even in a program that exports another, as GNUstep's do.
  target_link_options(faultline_inject PRIVATE
    LINKER:-Bsymbolic,--export-dynamic-symbol=pthread_create,--export-dynamic-symbol=sigaction)
endif()
faultline_add_sdk_objects(faultline_inject_objects ${FAULTLINE_INJECT_SOURCES})
target_link_libraries(faultline_inject PRIVATE
  faultline_inject_objects faultline_sdk_objects faultline_sdk_core)

add_library(faultline_sdk SHARED)
target_link_libraries(faultline_sdk PRIVATE faultline_sdk_objects faultline_sdk_core)
set_target_properties(faultline_sdk PROPERTIES
  OUTPUT_NAME faultline-sdk VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
faultline_link_sdk_library(faultline_sdk sdk-exports.map)

faultline_add_merged_archive(faultline_sdk_static faultline-sdk
  faultline_sdk_objects faultline_sdk_core)
target_link_libraries(faultline_sdk_static INTERFACE pthread ${CMAKE_DL_LIBS})

faultline_export_sdk_library(sdk)
# Records name an image by its build id, which not every toolchain adds unasked.
if(NOT APPLE)
  target_link_options(faultline_sdk INTERFACE LINKER:--build-id)
  target_link_options(faultline_sdk_static INTERFACE LINKER:--build-id)
endif()
