cmake_minimum_required(VERSION 3.25)
project(Gale VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# The layers, lowest first. A folder includes only from those that it names here.
gale_layer(base PRIVATE Threads::Threads)
gale_layer(net USES base PRIVATE Boost::headers)
gale_layer(model USES base PRIVATE nlohmann_json::nlohmann_json)
gale_layer(scheduler USES model)
gale_layer(engine USES model PRIVATE PkgConfig::xxhash)
gale_layer(transport USES engine net)
gale_layer(components USES engine)
gale_layer(worker USES transport components scheduler)
gale_layer(store USES base PRIVATE SQLite::SQLite3)
gale_layer(supervisor USES model net)
gale_layer(nimbus USES scheduler store)
gale_layer(cli USES components supervisor nimbus)

# What a topology links.
add_library(libgale INTERFACE)
add_library(Gale::gale ALIAS libgale)
target_include_directories(libgale INTERFACE include)
target_compile_features(libgale INTERFACE cxx_std_20)
target_link_libraries(libgale INTERFACE $<LINK_ONLY:gale_worker>)

if(PROJECT_IS_TOP_LEVEL)
  add_executable(gale src/cli/main.cpp)
  target_link_libraries(gale PRIVATE gale_cli gale_options CLI11::CLI11)
  target_compile_definitions(gale PRIVATE GALE_VERSION="${PROJECT_VERSION}")

  add_subdirectory(examples)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
