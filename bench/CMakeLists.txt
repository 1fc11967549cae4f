gale_topology(bench-word-count word_count.cpp)
target_include_directories(bench-word-count PRIVATE ../examples/word-count)
target_link_libraries(bench-word-count PRIVATE Boost::headers)

gale_topology(bench-shapes shapes.cpp)

gale_topology(bench-placement placement.cpp)

add_executable(bench-schedulers schedulers.cpp)
target_link_libraries(bench-schedulers PRIVATE gale_scheduler gale_options)

add_custom_target(benchmarks DEPENDS bench-placement bench-schedulers
  bench-word-count bench-shapes gale word-count)
