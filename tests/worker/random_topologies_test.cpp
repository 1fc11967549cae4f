// The guarantee, on seeded random graphs with failing bolts and breaking links: each tracked tuple
// gets exactly one callback, and an ack only if its whole tree was processed.
//
// The bolts keep their own account of every tree, in memory that they share with the test.

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "support/components.hpp"
#include "worker/cluster.hpp"

namespace gale::test {
namespace {

constexpr int kTreesPerTask = 150;
constexpr std::int64_t kMostHops = 5;

struct Tree {
  std::atomic<int> unprocessed = 0;
  std::atomic<bool> failed = false;
  std::atomic<int> callbacks = 0;
};

struct Account {
  std::vector<Tree> trees = std::vector<Tree>(2000);
  std::atomic<std::size_t> started = 0;
  std::atomic<int> acks = 0;
  /// How many tasks each emit of a component reaches.
  std::map<std::string, int> copies;
};

class RandomSpout : public Spout {
 public:
  explicit RandomSpout(Account* account) : account_(account) {}

 private:
  void open(Context& context) override { copies_ = account_->copies.at(context.component()); }

  Next next(SpoutOutput& out) override {
    if (sent_ == kTreesPerTask) return Next::done();
    const std::size_t tree = account_->started++;
    account_->trees.at(tree).unprocessed += copies_;
    open_.insert(tree);
    out.emit(tree, List{tree}, 0, ++sent_);
    return sent_ % 10 == 0 ? Next::after(1ms) : Next::more();
  }

  void ack(MessageId id) override {
    end(id);
    EXPECT_EQ(account_->trees[id].unprocessed, 0) << "tree " << id;
    EXPECT_FALSE(account_->trees[id].failed) << "tree " << id;
    ++account_->acks;
  }

  void fail(MessageId id, const Failure& why) override {
    end(id);
    EXPECT_TRUE(account_->trees[id].failed || why.cause == Failure::Cause::link_lost)
        << to_string(why);
  }

  void end(MessageId id) {
    EXPECT_EQ(open_.erase(id), 1) << "tree " << id << " is not open in this task";
    ++account_->trees.at(id).callbacks;
  }

  Account* account_;
  int copies_ = 0;
  int sent_ = 0;
  std::set<MessageId> open_;
};

class RandomBolt : public Bolt {
 public:
  RandomBolt(Account* account, unsigned seed) : account_(account), random_(seed) {}

 private:
  void open(Context& context) override {
    context_ = &context;
    copies_ = account_->copies.at(context.component());
  }

  void execute(const Tuple& in, Output& out) override {
    std::int64_t& last = last_serial_[in.source_task()];
    EXPECT_LT(std::exchange(last, in.integer("serial")), in.integer("serial")) << "out of order";

    const auto dice = random_() % 300;
    if (dice < 3) for_each_tree(in, [](Tree& tree) { tree.failed = true; });
    if (dice == 0) throw Error("thrown");
    if (dice == 1) return out.fail("failed");
    if (dice == 2) return static_cast<void>(out.hold());
    if (dice < 60) {
      held_.push_back(out.hold());
      if (dice < 20)
        context_->after(1us * (random_() % 500), [this](Output& later) { flush(later); });
      return;
    }
    for (auto emits = random_() % 3; emits > 0 && in.integer("hops") < kMostHops; --emits) {
      for_each_tree(in, [&](Tree& tree) { tree.unprocessed += copies_; });
      out.emit(in["trees"], in.integer("hops") + 1, ++serial_);
    }
    for_each_tree(in, [](Tree& tree) { --tree.unprocessed; });
  }

  /// Joins all that is held into one tuple.
  void flush(Output& out) override {
    std::set<std::int64_t> trees;
    std::int64_t hops = 0;
    for (const Held& held : held_) {
      for (const List ids = held.tuple()["trees"].copy().list(); const Value& id : ids)
        trees.insert(id.integer());
      hops = std::max(hops, held.tuple().integer("hops"));
    }
    if (!held_.empty() && hops < kMostHops) {
      for (const std::int64_t tree : trees) account_->trees[tree].unprocessed += copies_;
      out.emit(held_, List(trees.begin(), trees.end()), hops + 1, ++serial_);
    }
    for (Held& held : std::exchange(held_, {})) {
      for_each_tree(held.tuple(), [](Tree& tree) { --tree.unprocessed; });
      held.ack();
    }
  }

  void for_each_tree(const Tuple& tuple, const std::function<void(Tree&)>& visit) {
    const ValueView ids = tuple.list("trees");
    for (std::size_t i = 0; i < ids.size(); ++i) visit(account_->trees[ids.at(i).integer()]);
  }

  Account* account_;
  std::mt19937 random_;
  Context* context_ = nullptr;
  int copies_ = 0;
  std::int64_t serial_ = 0;
  std::map<TaskId, std::int64_t> last_serial_;
  std::vector<Held> held_;
};

/// Returns the number of copies that the subscription takes of each tuple.
int subscribe(BoltBuilder& bolt, int tasks, const std::string& source, unsigned dice) {
  switch (dice % 7) {
    case 0: bolt.all(source); return tasks;
    case 1: bolt.fields(source, {"serial"}); break;
    case 2: bolt.fields(source, {"trees", "hops"}); break;
    case 3: bolt.partial_key(source); break;
    case 4: bolt.global(source); break;
    case 5: bolt.local_or_shuffle(source); break;
    default: bolt.shuffle(source); break;
  }
  return 1;
}

Topology random_topology(std::mt19937& random, Account& account) {
  const auto upto = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
  const int spouts = upto(2);
  const int components = spouts + 1 + upto(3);
  const auto name = [](int index) { return "c" + std::to_string(index); };
  Topology t("random");
  t.workers(upto(3));
  for (int index = 0; index < components; ++index) {
    account.copies.try_emplace(name(index));
    const int tasks = upto(3);
    if (index < spouts) {
      t.spout<RandomSpout>(name(index), &account)
          .parallelism(upto(2))
          .tasks(tasks)
          .emits("trees", "hops", "serial");
      continue;
    }
    BoltBuilder bolt = t.bolt<RandomBolt>(name(index), &account, static_cast<unsigned>(random()));
    bolt.parallelism(upto(3)).tasks(tasks).emits("trees", "hops", "serial");
    // One source is upstream. The other is any component, which may close a cycle.
    for (const int source : std::set{upto(index) - 1, upto(components) - 1}) {
      account.copies[name(source)] += subscribe(bolt, tasks, name(source), upto(7));
    }
  }
  return t;
}

class RandomTopology : public testing::TestWithParam<unsigned> {};

INSTANTIATE_TEST_SUITE_P(Seeds, RandomTopology, testing::Range(0U, 100U, 20U),
                         testing::PrintToStringParamName());

TEST_P(RandomTopology, EachTupleGetsOneTruthfulCallback) {
  int acks = 0;
  for (unsigned seed = GetParam(); seed < GetParam() + 20; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random(seed);
    Account account;
    const Topology topology = random_topology(random, account);
    const auto cuts_left = std::make_shared<unsigned>(seed % 10);
    const auto bytes_before_cut = [&random, cuts_left] {
      if (*cuts_left == 0) return SIZE_MAX;
      --*cuts_left;
      return random() % 30'000;
    };
    ASSERT_EQ(Cluster(topology, bytes_before_cut).wait(), model::Outcome());

    ASSERT_GE(account.started, kTreesPerTask);
    for (std::size_t tree = 0; tree < account.started; ++tree) {
      ASSERT_EQ(account.trees[tree].callbacks, 1) << "tree " << tree;
    }
    acks += account.acks;
  }
  EXPECT_GT(acks, 0);
}

}  // namespace
}  // namespace gale::test
