# Settings that every target of Gale's own shares.
add_library(gale_options INTERFACE)
target_compile_options(gale_options INTERFACE
  -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)

# gale_layer(NAME [USES layer...] [PRIVATE library...]) makes src/NAME the library gale_NAME.
function(gale_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM arg_USES PREPEND gale_)
  add_library(gale_${name} STATIC ${sources})
  target_include_directories(gale_${name} PUBLIC
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(gale_${name}
    PUBLIC ${arg_USES}
    PRIVATE gale_options fmt::fmt ${arg_PRIVATE})
  gale_precompile(gale_${name})
endfunction()

# gale_topology(NAME source...) makes an executable that sees the public API only.
function(gale_topology name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE Gale::gale gale_options)
endfunction()

# The standard headers are most of what a small file costs, so all layers share one copy.
function(gale_precompile target)
  if(target STREQUAL gale_base)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <atomic> <chrono> <functional> <map> <memory> <mutex> <optional> <span>
      <string> <thread> <variant> <vector> <fmt/format.h>)
  else()
    target_precompile_headers(${target} REUSE_FROM gale_base)
  endif()
endfunction()
