#pragma once

#include <algorithm>
#include <cstdint>
#include <gale/gale.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace word_count {

inline bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

/// A word is a run of bytes between ASCII white space.
void for_each_word(std::string_view text, const auto& visit) {
  for (std::size_t end = 0; end < text.size(); ++end) {
    const std::size_t begin = end;
    while (end < text.size() && !is_space(text[end])) ++end;
    if (end > begin) visit(text.substr(begin, end - begin));
  }
}

class Split : public gale::Bolt {
  void execute(const gale::Tuple& in, gale::Output& out) override {
    for_each_word(in.str(0), [&](std::string_view word) { out.emit(word); });
  }
};

/// Lets a map look up a view without making a string of it.
struct WordHash : std::hash<std::string_view> {
  using is_transparent = void;
};

/// `counts` maps a string to a number.
void add(auto& counts, std::string_view word) {
  auto entry = counts.find(word);
  if (entry == counts.end()) entry = counts.emplace(word, 0).first;
  ++entry->second;
}

template <class Counts>
class Count : public gale::Bolt {
  void execute(const gale::Tuple& in, gale::Output& /*out*/) override { add(counts_, in.str(0)); }

  void finish(gale::Output& out) override {
    for (const auto& [word, count] : counts_) out.emit_unanchored(word, count);
  }

  Counts counts_;
};

using Totals = std::vector<std::pair<std::string, std::int64_t>>;

/// Most frequent first, and ties in byte order.
inline void rank(Totals& totals) {
  std::ranges::sort(totals, [](const auto& left, const auto& right) {
    return left.second != right.second ? left.second > right.second : left.first < right.first;
  });
}

class Rank : public gale::Bolt {
  void execute(const gale::Tuple& in, gale::Output& /*out*/) override {
    totals_.emplace_back(in.str("word"), in.integer("count"));
  }

  void finish(gale::Output& out) override {
    rank(totals_);
    for (const auto& [word, count] : totals_) out.emit_unanchored(word, count);
  }

  Totals totals_;
};

template <class Counts>
gale::Topology topology(const std::string& path) {
  gale::Topology t{"word-count"};
  t.workers(2);
  t.spout<gale::LineSpout>("lines", gale::File{path}).emits("line");
  t.bolt<Split>("split").parallelism(4).shuffle("lines").emits("word");
  t.bolt<Count<Counts>>("count")
      .parallelism(2)
      .tasks(4)
      .fields("split", {"word"})
      .emits("word", "count");
  t.bolt<Rank>("rank").global("count").emits("word", "count");
  t.bolt<gale::PrintBolt>("print").global("rank");
  return t;
}

}  // namespace word_count
