# Language standards, warnings, sanitizers and link-time optimisation.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
foreach(language C CXX)
  set(CMAKE_${language}_STANDARD_REQUIRED ON)
  set(CMAKE_${language}_EXTENSIONS OFF)
  set(CMAKE_${language}_VISIBILITY_PRESET hidden)
endforeach()
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra)
if(FAULTLINE_WERROR)
  add_compile_options(-Werror)
endif()

# The SDK's libraries do not take these: they go into programs that have no sanitizer's runtime.
add_library(faultline_sanitizers INTERFACE)
if(FAULTLINE_SANITIZE)
  # -Og halves the build, and -g1 is all that a sanitizer's report reads.
  target_compile_options(faultline_sanitizers INTERFACE -Og -g1 -UNDEBUG -fno-omit-frame-pointer
    -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(faultline_sanitizers INTERFACE -fsanitize=address,undefined)
elseif(FAULTLINE_SANITIZE_THREADS)
  target_compile_options(faultline_sanitizers INTERFACE -Og -g1 -UNDEBUG -fsanitize=thread)
  target_link_options(faultline_sanitizers INTERFACE -fsanitize=thread)
endif()

if(FAULTLINE_LTO AND NOT FAULTLINE_SANITIZE AND NOT DEFINED FAULTLINE_HAS_LTO)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT supported)
  set(FAULTLINE_HAS_LTO ${supported} CACHE INTERNAL "Whether the toolchain can do LTO")
endif()

function(faultline_optimise_at_link_time target)
  if(FAULTLINE_LTO AND FAULTLINE_HAS_LTO AND NOT FAULTLINE_SANITIZE)
    set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
    # GCC would clear each frame and image with x86's string instructions, which start slowly.
    if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
      target_compile_options(${target} PRIVATE -mstringop-strategy=libcall)
    endif()
  endif()
endfunction()
