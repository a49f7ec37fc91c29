# libfaultline, shared and static. Both export faultline_* and nothing else.

add_library(faultline SHARED)
target_link_libraries(faultline PRIVATE faultline_objects ${FAULTLINE_COMPRESSORS})
set_target_properties(faultline PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
faultline_optimise_at_link_time(faultline)
if(APPLE)
  target_link_options(faultline PRIVATE "LINKER:-dead_strip,-exported_symbol,_faultline_*")
else()
  set(version_script ${CMAKE_CURRENT_LIST_DIR}/exports.map)
  target_link_options(faultline PRIVATE
    LINKER:--as-needed,--gc-sections,--no-undefined,--version-script=${version_script})
  set_target_properties(faultline PROPERTIES LINK_DEPENDS ${version_script})
endif()

# An archive cannot hide what its members share, so it gets a single member: our objects and
# libiberty's, linked together, with every other name made local. They are compiled without LTO,
# whose objects only the same compiler could use.
if(FAULTLINE_LTO)
  set(plain_objects faultline_plain_objects)
  add_library(${plain_objects} OBJECT ${FAULTLINE_LIBRARY_SOURCES})
  target_link_libraries(${plain_objects} PRIVATE faultline_settings)
  set_target_properties(${plain_objects} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
else()
  set(plain_objects faultline_objects)
endif()
# objcopy cannot make GCC's "unique" symbols local.
target_compile_options(${plain_objects} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)

# With nothing hidden, for the benchmark's drivers.
add_library(faultline_internal STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${plain_objects}>)
set_target_properties(faultline_internal PROPERTIES OUTPUT_NAME faultline-internal)

set(member ${PROJECT_BINARY_DIR}/faultline.o)
set(partial_link ${CMAKE_C_COMPILER} -r -nostdlib -o ${member}
  $<TARGET_OBJECTS:${plain_objects}> ${LIBIBERTY_LIBRARY})
if(APPLE)
  set(make_member COMMAND ${partial_link} "-Wl,-exported_symbol,_faultline_*")
else()
  # Left in groups, our copies of C++ inline functions could be dropped in favour of a client's.
  set(make_member
    COMMAND ${partial_link} -Wl,--force-group-allocation
    COMMAND ${CMAKE_OBJCOPY} --wildcard "--keep-global-symbol=faultline_*" ${member})
endif()
add_custom_command(OUTPUT ${member} ${make_member}
  DEPENDS ${plain_objects} $<TARGET_OBJECTS:${plain_objects}>
  COMMENT "Merging the static library's objects"
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(faultline_static STATIC ${member})
set_target_properties(faultline_static PROPERTIES OUTPUT_NAME faultline LINKER_LANGUAGE C)

# What a client of the archive links too, as plain names so that a C project can.
find_library(SIMDJSON_LIBRARY simdjson REQUIRED)
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
set(FAULTLINE_STATIC_DEPENDENCIES
  ${SIMDJSON_LIBRARY} ${FAULTLINE_COMPRESSORS} ${cxx_runtime} pthread ${CMAKE_DL_LIBS})
if(NOT Iconv_IS_BUILT_IN)
  list(APPEND FAULTLINE_STATIC_DEPENDENCIES iconv)
endif()
target_link_libraries(faultline_static INTERFACE ${FAULTLINE_STATIC_DEPENDENCIES})

foreach(library faultline faultline_static)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
