# Sorts this platform's files into the command's, the server's, the library's and the SDK's.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.c src/*.cpp)
if(APPLE)
  set(other_system linux)
else()
  set(other_system darwin)
endif()
list(FILTER sources EXCLUDE REGEX "_${other_system}\\.c$")

set(FAULTLINE_COMMAND_SOURCES ${sources})
list(FILTER FAULTLINE_COMMAND_SOURCES INCLUDE REGEX "^src/(cli|reload)/")
set(FAULTLINE_SERVER_SOURCES ${sources})
list(FILTER FAULTLINE_SERVER_SOURCES INCLUDE REGEX "^src/(server|triage)/")
set(FAULTLINE_LIBRARY_SOURCES ${sources})
list(FILTER FAULTLINE_LIBRARY_SOURCES EXCLUDE REGEX "^src/(cli|reload|server|triage)/")

# Only the two programs print, and read settings files, so the library needs no libyaml.
set(FAULTLINE_PROGRAM_SOURCES ${sources})
list(FILTER FAULTLINE_PROGRAM_SOURCES INCLUDE REGEX "^src/(console/|io/yaml|store/source_option)")
list(REMOVE_ITEM FAULTLINE_LIBRARY_SOURCES ${FAULTLINE_PROGRAM_SOURCES})

# The folders that need only the C library, which the SDK compiles in.
set(FAULTLINE_CORE_FOLDERS "src/(base|object|metadata|cfi|index|wire)/")
set(FAULTLINE_CORE_SOURCES ${sources})
list(FILTER FAULTLINE_CORE_SOURCES INCLUDE REGEX "^${FAULTLINE_CORE_FOLDERS}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  sdk/crash/*.c sdk/guard/*.c sdk/objc/*.c sdk/inject/*.c sdk/reload/*.c)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(arm64|aarch64)")
  set(other_processor x86_64)
else()
  set(other_processor arm64)
endif()
list(FILTER sources EXCLUDE REGEX "_(${other_system}|${other_processor})(_[a-z0-9_]+)?\\.c$")

set(FAULTLINE_INJECT_SOURCES ${sources})
list(FILTER FAULTLINE_INJECT_SOURCES INCLUDE REGEX "^sdk/inject/")
set(FAULTLINE_SDK_SOURCES ${sources})
list(FILTER FAULTLINE_SDK_SOURCES INCLUDE REGEX "^sdk/(crash/|objc/(bridge|platform))")
set(FAULTLINE_AGENT_SOURCES ${sources})
list(FILTER FAULTLINE_AGENT_SOURCES INCLUDE REGEX "^sdk/reload/")
set(FAULTLINE_GUARD_SOURCES ${sources})
list(REMOVE_ITEM FAULTLINE_GUARD_SOURCES
  ${FAULTLINE_SDK_SOURCES} ${FAULTLINE_INJECT_SOURCES} ${FAULTLINE_AGENT_SOURCES})

# What the guards have a copy of, since the SDK does not export it.
set(FAULTLINE_GUARD_SUPPORT_SOURCES ${FAULTLINE_CORE_SOURCES} ${FAULTLINE_SDK_SOURCES})
list(FILTER FAULTLINE_GUARD_SUPPORT_SOURCES INCLUDE REGEX "^(src/base|src/wire|sdk/objc)/")

# Likewise for the reload agent, which works without the SDK.
set(FAULTLINE_AGENT_SUPPORT_SOURCES ${FAULTLINE_CORE_SOURCES} ${sources})
list(FILTER FAULTLINE_AGENT_SUPPORT_SOURCES INCLUDE REGEX
  "^(src/(base/|wire/reload_)|sdk/(objc/|crash/(images/|own_thread|capture/task_|stack/registers)))")
