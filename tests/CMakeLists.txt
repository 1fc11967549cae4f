find_package(GTest REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_custom_target(all-tests)
add_custom_target(concurrent-tests)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC gale_base gale_options fmt::fmt GTest::gmock GTest::gtest)
target_precompile_headers(test_support PRIVATE
  <chrono> <random> <thread> <fmt/format.h> <gmock/gmock.h> <gtest/gtest.h>)
# Optimising assertions is most of what the tests would cost to compile.
target_compile_options(test_support PUBLIC -O0)

# gale_tests(FOLDER [CONCURRENT] LINKS library...) makes FOLDER/*.cpp the program FOLDER_tests.
function(gale_tests folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CONCURRENT" "" "LINKS")
  set(target ${folder}_tests)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE test_support GTest::gtest_main ${arg_LINKS})
  target_precompile_headers(${target} REUSE_FROM test_support)
  add_dependencies(all-tests ${target})
  set(label sequential)
  if(arg_CONCURRENT)
    add_dependencies(concurrent-tests ${target})
    set(label concurrent)
  endif()
  gtest_discover_tests(${target} TEST_PREFIX ${folder}. NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 300 LABELS ${label})
endfunction()

gale_tests(base LINKS gale_base)
gale_tests(net LINKS gale_net)
gale_tests(model LINKS gale_model)
target_compile_definitions(model_tests PRIVATE DOCS_DIR="${PROJECT_SOURCE_DIR}/docs")
gale_tests(scheduler LINKS gale_scheduler)
gale_tests(engine CONCURRENT LINKS gale_engine)
gale_tests(components CONCURRENT LINKS gale_components)
gale_tests(worker CONCURRENT LINKS gale_worker gale_nimbus gale_supervisor)
gale_tests(store LINKS gale_store)
gale_tests(supervisor LINKS gale_supervisor)
gale_tests(nimbus LINKS gale_nimbus)

# These run the real programs.
gale_tests(cli)
gale_topology(scenarios cli/topologies/scenarios.cpp)
add_dependencies(cli_tests gale word-count colours one-worker scenarios)
target_compile_definitions(cli_tests PRIVATE EXAMPLES_DIR="${PROJECT_SOURCE_DIR}/examples")

# The tutorial uses the release build of gale, and builds the library again as a user's project does.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  foreach(part commands snippets tutorial)
    add_test(NAME docs.${part} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/check ${part})
  endforeach()
endif()
