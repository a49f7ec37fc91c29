# The SDK, the guards and the reload agent again, with the sanitizers, for tests. Their hidden names
# can be reached, and they take the core's objects from the library.

function(faultline_add_sanitized_archive name)
  set(target faultline_${name}_sanitized)
  faultline_add_sdk_objects(${target}_objects ${ARGN})
  target_link_libraries(${target}_objects PRIVATE faultline_sanitizers)
  add_library(${target} STATIC
    "$<FILTER:$<TARGET_OBJECTS:faultline_objects>,INCLUDE,/${FAULTLINE_CORE_FOLDERS}>")
  add_dependencies(${target} faultline_objects)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME faultline-${name}-sanitized)
  target_link_libraries(${target} PUBLIC ${target}_objects)
  set_target_properties(${target} ${target}_objects PROPERTIES EXCLUDE_FROM_ALL ON)
endfunction()

faultline_add_sanitized_archive(sdk ${FAULTLINE_SDK_SOURCES})

set(agent_sources ${FAULTLINE_AGENT_SOURCES} ${FAULTLINE_AGENT_SUPPORT_SOURCES})
list(REMOVE_ITEM agent_sources ${FAULTLINE_CORE_SOURCES})
faultline_add_sanitized_archive(reload ${agent_sources})

# It goes with faultline_sdk_sanitized.
faultline_add_guard_objects(faultline_sanitized_guards faultline_sanitizers)
add_library(faultline_guard_sanitized STATIC $<TARGET_OBJECTS:faultline_sanitized_guards>)
set_target_properties(faultline_guard_sanitized PROPERTIES
  OUTPUT_NAME faultline-guard-sanitized LINKER_LANGUAGE C)
set_target_properties(faultline_guard_sanitized faultline_sanitized_guards_parts PROPERTIES
  EXCLUDE_FROM_ALL ON)
