// Prints how often each word of a file occurs.

#include <boost/unordered/unordered_flat_map.hpp>
#include <iostream>

#include "word_count.hpp"

using Counts =
    boost::unordered_flat_map<std::string, std::int64_t, word_count::WordHash, std::equal_to<>>;

int main(int argc, char** argv) {
  if (argc != 2 || std::string_view(argv[1]) == "--help") {
    std::cerr << "usage: word-count FILE   (- reads standard input)\n";
    return 2;
  }
  return gale::run(word_count::topology<Counts>(argv[1]));
}
