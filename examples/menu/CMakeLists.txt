cmake_minimum_required(VERSION 3.22)
if(CMAKE_HOST_SYSTEM_NAME STREQUAL Linux)
  find_program(CMAKE_OBJC_COMPILER gcc REQUIRED) # Debian's GNUstep is built for GCC's runtime
endif()
project(menu LANGUAGES OBJC)

set(CMAKE_BUILD_TYPE Debug)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_executable(menu main.m Menu.m)

if(APPLE)
  target_link_libraries(menu PRIVATE "-framework Foundation")
else()
  execute_process(COMMAND gnustep-config --objc-flags OUTPUT_VARIABLE flags
                  COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND gnustep-config --base-libs OUTPUT_VARIABLE libraries)
  separate_arguments(flags UNIX_COMMAND "${flags}")
  separate_arguments(libraries UNIX_COMMAND "${libraries}")
  target_compile_options(menu PRIVATE ${flags} -std=gnu11 -O0)
  target_link_libraries(menu PRIVATE ${libraries})
endif()
