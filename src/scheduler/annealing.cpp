#include "scheduler/annealing.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <tuple>

namespace gale::scheduler {
namespace {

constexpr std::size_t kNowhere = Arrangement::kNowhere;

// Moving every executor of a running topology must save this share of its traffic.
constexpr double kPriceOfMovingAll = 0.02;
// Joining a running worker disturbs it less than leaving one.
constexpr double kIntruderShare = 0.25;
constexpr double kNegligible = 1e-9;

// Several short coolings find more than one long one, as long as each is long enough.
constexpr std::int64_t kStepsPerExecutorAndCooling = 1500;
constexpr std::int64_t kStepsPerTemperature = 64;
constexpr double kCoolingRange = 300;

/// The price of breaking a limit. It rises while the limit is broken and falls while it holds, so
/// the search keeps to the edge of what is allowed, where the best placements are.
class Penalty {
 public:
  double price() const { return price_; }
  void reset(double price) { price_ = start_ = price; }
  void adapt(bool is_broken) {
    price_ = std::clamp(price_ * (is_broken ? 1.05 : 1 / 1.1), start_ / 100, start_ * 1e5);
  }

 private:
  double start_ = 1;
  double price_ = 1;
};

class Annealer {
 public:
  Annealer(Arrangement& arrangement, const std::vector<bool>& is_movable, Aim aim)
      : arrangement_(arrangement),
        shape_(arrangement.shape()),
        is_movable_(is_movable),
        aim_(aim),
        price_of_a_move_(kPriceOfMovingAll / static_cast<double>(is_movable.size())),
        is_dirty_(is_movable.size()),
        best_score_(score()) {
    for (std::size_t executor = 0; executor < is_movable.size(); ++executor) {
      if (is_movable[executor]) movable_.push_back(executor);
      best_.push_back(arrangement.worker_of(executor));
    }
  }

  void run(std::int64_t steps) {
    if (movable_.empty() || arrangement_.workers() < 2) return;
    const std::int64_t coolings =
        std::max<std::int64_t>(1, steps / (std::ssize(movable_) * kStepsPerExecutorAndCooling));
    const double typical = typical_change();
    for (std::int64_t cooling = 0; cooling < coolings && !is_perfect(); ++cooling) {
      // The first stays near the start, which is often good. Later ones alternate near and far.
      const bool stays_near = cooling % 3 == 0;
      cool(typical * (stays_near ? 0.15 : 1), typical, steps / coolings);
      restore_best();
    }
  }

 private:
  using Score = std::tuple<double, double, int, double>;

  std::size_t draw(std::size_t count) {
    return static_cast<std::size_t>((static_cast<__uint128_t>(random_()) * count) >> 64);
  }
  std::size_t draw_from(const std::vector<std::size_t>& items) { return items[draw(items.size())]; }

  double priced_cost() const {
    return arrangement_.cost() + (price_of_a_move_ * (arrangement_.moved() +
                                                      (kIntruderShare * arrangement_.intruders())));
  }

  Score score() const {
    return {arrangement_.excess(), arrangement_.overload(),
            aim_ == Aim::fewest_moves ? arrangement_.moved() : 0, priced_cost()};
  }

  bool is_perfect() const { return best_score_ < Score(0, 0, 0, kNegligible); }

  double energy() const {
    return priced_cost() + (surcharge_ * arrangement_.moved()) +
           (overload_.price() * arrangement_.overload()) +
           (excess_.price() * arrangement_.excess());
  }

  /// The mean change of cost that one move makes, which sets the scale of the temperatures.
  double typical_change() {
    constexpr int kSamples = 200;
    double sum = 0;
    for (int sample = 0; sample < kSamples; ++sample) {
      const std::size_t executor = draw_from(movable_);
      const std::size_t from = arrangement_.worker_of(executor);
      const double before = arrangement_.cost();
      arrangement_.move(executor, draw(arrangement_.workers()));
      sum += std::abs(arrangement_.cost() - before);
      arrangement_.move(executor, from);
    }
    return std::max(sum / kSamples, price_of_a_move_);
  }

  void cool(double temperature, double typical, std::int64_t steps) {
    overload_.reset(typical);
    excess_.reset(typical * 20);  // it must win where both cannot be met
    surcharge_ = aim_ == Aim::fewest_moves ? typical * 4 : 0;
    const std::int64_t levels = std::max<std::int64_t>(1, steps / kStepsPerTemperature);
    const double factor =
        std::pow(typical / kCoolingRange / temperature, 1 / static_cast<double>(levels));
    for (std::int64_t level = 0; level < levels && !is_perfect(); ++level, temperature *= factor) {
      for (std::int64_t step = 0; step < kStepsPerTemperature; ++step) {
        constexpr std::size_t kGrain = 1 << 24;
        try_a_change(-temperature * std::log((static_cast<double>(draw(kGrain)) + 0.5) / kGrain));
      }
      overload_.adapt(arrangement_.overload() > 0);
      excess_.adapt(arrangement_.excess() > 0);
    }
  }

  /// Often the worker of an executor that this one exchanges tuples with, or its home.
  std::size_t draw_target(std::size_t executor) {
    const std::size_t dice = draw(8);
    const std::vector<std::size_t>& neighbours = shape_.parts[shape_.part_of[executor]].neighbours;
    if (dice == 0 && arrangement_.home_of(executor) != kNowhere)
      return arrangement_.home_of(executor);
    if (dice < 4 && !neighbours.empty()) {
      const std::vector<std::size_t>& partners = shape_.parts[draw_from(neighbours)].executors;
      if (!partners.empty()) return arrangement_.worker_of(draw_from(partners));
    }
    return draw(arrangement_.workers());
  }

  /// Moves one or two executors to another worker, and as many as two back, or swaps the workers.
  void try_a_change(double tolerance) {
    const std::size_t executor = draw_from(movable_);
    const std::size_t from = arrangement_.worker_of(executor);
    const std::size_t to = draw_target(executor);
    if (to == from) return;

    going_ = {executor};
    coming_.clear();
    const std::size_t dice = draw(64);
    const std::size_t together =
        arrangement_.members(from).size() + arrangement_.members(to).size();
    if (dice == 0 && draw(together) < 32) {
      going_ = arrangement_.members(from);
      coming_ = arrangement_.members(to);
    } else if (dice >= 20) {
      add_member(coming_, to);
      if (dice >= 48) add_member(coming_, to);
      if (dice >= 56) add_member(going_, from);
    }
    if (!may_go(going_, to) || !may_go(coming_, from)) return;
    if (coming_.empty() && going_.size() == arrangement_.members(from).size()) return;
    exchange(from, to, tolerance);
  }

  bool may_go(const std::vector<std::size_t>& group, std::size_t worker) const {
    return std::ranges::all_of(group, [&](std::size_t member) {
      return is_movable_[member] && arrangement_.may_join(member, worker);
    });
  }

  void add_member(std::vector<std::size_t>& group, std::size_t worker) {
    if (arrangement_.members(worker).empty()) return;
    const std::size_t member = draw_from(arrangement_.members(worker));
    if (std::ranges::find(group, member) == group.end()) group.push_back(member);
  }

  void exchange(std::size_t from, std::size_t to, double tolerance) {
    const double before = energy();
    for (const std::size_t executor : going_) arrangement_.move(executor, to);
    for (const std::size_t executor : coming_) arrangement_.move(executor, from);
    if (energy() - before > tolerance) {
      for (const std::size_t executor : going_) arrangement_.move(executor, from);
      for (const std::size_t executor : coming_) arrangement_.move(executor, to);
      return;
    }
    for (const auto* group : {&going_, &coming_}) {
      for (const std::size_t executor : *group) {
        if (!is_dirty_[executor]) dirty_.push_back(executor);
        is_dirty_[executor] = true;
      }
    }
    Score current = score();
    std::get<3>(current) += kNegligible;
    if (current >= best_score_) return;
    best_score_ = score();
    forget_dirty([&](std::size_t executor) { best_[executor] = arrangement_.worker_of(executor); });
  }

  void restore_best() {
    forget_dirty([&](std::size_t executor) { arrangement_.move(executor, best_[executor]); });
  }

  void forget_dirty(const auto& settle) {
    for (const std::size_t executor : dirty_) {
      settle(executor);
      is_dirty_[executor] = false;
    }
    dirty_.clear();
  }

  Arrangement& arrangement_;
  const Shape& shape_;
  const std::vector<bool>& is_movable_;
  Aim aim_;
  double price_of_a_move_;
  std::vector<std::size_t> movable_;
  // The standard fixes this generator's sequence, but not that of its distributions.
  std::mt19937_64 random_;
  Penalty overload_;
  Penalty excess_;
  double surcharge_ = 0;  // on each move, when their number comes first
  std::vector<std::size_t> going_;
  std::vector<std::size_t> coming_;

  // The best arrangement so far, and the executors that may be elsewhere now.
  std::vector<std::size_t> best_;
  std::vector<std::size_t> dirty_;
  std::vector<bool> is_dirty_;
  Score best_score_;
};

}  // namespace

void anneal(Arrangement& arrangement, const std::vector<bool>& is_movable, Aim aim,
            std::int64_t steps) {
  Annealer(arrangement, is_movable, aim)
      .run(std::llround(static_cast<double>(steps) / arrangement.work_per_move()));
}

}  // namespace gale::scheduler
