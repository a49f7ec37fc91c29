# libfaultline-reload, the hot reload agent, which debug builds link and `faultline run` injects.

faultline_add_sdk_objects(faultline_reload_objects ${FAULTLINE_AGENT_SOURCES})
faultline_add_sdk_objects(faultline_reload_support ${FAULTLINE_AGENT_SUPPORT_SOURCES})
set_target_properties(faultline_reload_support PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(faultline_reload SHARED)
target_link_libraries(faultline_reload PRIVATE faultline_reload_objects faultline_reload_support)
set_target_properties(faultline_reload PROPERTIES
  OUTPUT_NAME faultline-reload VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
faultline_link_sdk_library(faultline_reload reload-exports.map)

faultline_add_merged_archive(faultline_reload_static faultline-reload
  faultline_reload_objects faultline_reload_support)
target_link_libraries(faultline_reload_static INTERFACE pthread ${CMAKE_DL_LIBS})

faultline_export_sdk_library(reload)
