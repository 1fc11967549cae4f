gale_topology(bench-word-count word_count.cpp)
target_include_directories(bench-word-count PRIVATE ../examples/word-count)
target_link_libraries(bench-word-count PRIVATE Boost::headers)

gale_topology(bench-shapes shapes.cpp)

add_custom_target(benchmarks DEPENDS bench-word-count bench-shapes gale word-count)
