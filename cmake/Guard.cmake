# libfaultline-guard, and the guards in the library that `faultline run` injects. They find the
# Objective-C runtime in the running process, so they build where there is none.

# One object, with all its code in one section. Further arguments are interface libraries.
function(faultline_add_guard_objects target)
  faultline_add_sdk_objects(${target}_parts ${FAULTLINE_GUARD_SOURCES})
  # Exceptions pass through the hooks, and a valid call must stay fast.
  target_compile_options(${target}_parts PRIVATE -fexceptions $<$<NOT:$<CONFIG:Debug>>:-O2>)
  target_link_libraries(${target}_parts PRIVATE ${ARGN})
  # There the sources name the section themselves.
  if(APPLE)
    add_library(${target} ALIAS ${target}_parts)
    return()
  endif()
  set(parts $<TARGET_OBJECTS:${target}_parts>)
  set(whole ${PROJECT_BINARY_DIR}/${target}.o)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/guard-code.ld)
  add_custom_command(OUTPUT ${whole}
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o ${whole} ${parts} -Wl,-T,${script}
    DEPENDS ${target}_parts ${parts} ${script}
    COMMENT "Gathering the guards' code"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${target} OBJECT IMPORTED GLOBAL)
  set_target_properties(${target} PROPERTIES IMPORTED_OBJECTS ${whole})
  add_custom_target(${target}_whole DEPENDS ${whole})
  add_dependencies(${target} ${target}_whole)
endfunction()

faultline_add_guard_objects(faultline_guard_objects)
target_link_libraries(faultline_inject PRIVATE faultline_guard_objects)

faultline_add_sdk_objects(faultline_guard_support ${FAULTLINE_GUARD_SUPPORT_SOURCES})
set_target_properties(faultline_guard_support PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(faultline_guard SHARED)
target_link_libraries(faultline_guard
  PRIVATE faultline_guard_objects faultline_guard_support
  PUBLIC faultline_sdk)
set_target_properties(faultline_guard PROPERTIES
  OUTPUT_NAME faultline-guard VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
faultline_link_sdk_library(faultline_guard sdk-exports.map)

faultline_add_merged_archive(faultline_guard_static faultline-guard
  faultline_guard_objects faultline_guard_support)
target_link_libraries(faultline_guard_static INTERFACE faultline_sdk_static)

# An app calls nothing in these libraries, so its linker must be told to keep them.
if(APPLE)
  set(keep_guards -Wl,-u,_faultline_guard_enable)
  set(shared_guard_flags "${keep_guards} -lfaultline-guard")
else()
  set(keep_guards -Wl,-u,faultline_guard_enable)
  set(shared_guard_flags -Wl,--push-state,--no-as-needed,-lfaultline-guard,--pop-state)
  target_link_options(faultline_guard INTERFACE
    LINKER:--push-state,--no-as-needed,$<TARGET_LINKER_FILE:$<TARGET_NAME:faultline_guard>>,--pop-state)
  set_target_properties(faultline_guard PROPERTIES INSTALL_RPATH $ORIGIN)
endif()
foreach(library guard guard_static)
  set_target_properties(faultline_${library} PROPERTIES EXPORT_NAME ${library})
  target_link_options(faultline_${library} INTERFACE ${keep_guards})
endforeach()
