gale_topology(word-count word-count/main.cpp)
target_link_libraries(word-count PRIVATE Boost::headers)

gale_topology(colours colours/main.cpp)

gale_topology(one-worker schedulers/one_worker.cpp)
