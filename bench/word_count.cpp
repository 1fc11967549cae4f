// The yardstick for word count, and the variants that show what the example's hash map gains.
//
//   bench-word-count loop FILE        one thread: getline, the splitter, std::unordered_map
//   bench-word-count flat-loop FILE   the same with the example's map
//   bench-word-count gale FILE        the example with std::unordered_map

#include "word_count.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <fstream>
#include <iostream>
#include <unordered_map>

namespace {

using word_count::WordHash;
using StandardMap = std::unordered_map<std::string, std::int64_t, WordHash, std::equal_to<>>;
using FlatMap = boost::unordered_flat_map<std::string, std::int64_t, WordHash, std::equal_to<>>;

template <class Counts>
int plain_loop(const std::string& path) {
  std::ifstream file(path);
  Counts counts;
  for (std::string line; std::getline(file, line);) {
    word_count::for_each_word(line, [&](std::string_view word) { word_count::add(counts, word); });
  }
  word_count::Totals totals(counts.begin(), counts.end());
  word_count::rank(totals);
  std::ios::sync_with_stdio(false);
  for (const auto& [word, count] : totals) std::cout << word << '\t' << count << '\n';
  return file.eof() ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view variant = argc == 3 ? argv[1] : "";
  if (variant == "loop") return plain_loop<StandardMap>(argv[2]);
  if (variant == "flat-loop") return plain_loop<FlatMap>(argv[2]);
  if (variant == "gale") return gale::run(word_count::topology<StandardMap>(argv[2]));
  std::cerr << "usage: bench-word-count loop|flat-loop|gale FILE\n";
  return 2;
}
