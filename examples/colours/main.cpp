// Workers, executors and tasks: 2 workers hold 10 executors, which run 12 tasks. Under `gale run`
// the placement shows where each one went.

#include <gale/gale.hpp>
#include <string>

namespace {

class Blue : public gale::Spout {
  gale::Next next(gale::SpoutOutput& out) override {
    if (number_ == 1000) return gale::Next::done();
    ++number_;
    out.emit(number_, number_);
    return gale::Next::more();
  }

  int number_ = 0;
};

class Green : public gale::Bolt {
  void execute(const gale::Tuple& in, gale::Output& out) override {
    const std::int64_t number = in.integer("number");
    out.emit(number * number);
  }
};

class Yellow : public gale::Bolt {
  void open(gale::Context& context) override { sum_ = &context.counter("sum of squares"); }

  void execute(const gale::Tuple& in, gale::Output& /*out*/) override {
    sum_->add(in.integer("square"));
  }

  gale::Counter* sum_ = nullptr;
};

}  // namespace

int main() {
  gale::Topology t{"colours"};
  t.workers(2);
  t.spout<Blue>("blue-spout").parallelism(2).bounded().emits("number");
  t.bolt<Green>("green-bolt").parallelism(2).tasks(4).shuffle("blue-spout").emits("square");
  t.bolt<Yellow>("yellow-bolt").parallelism(6).shuffle("green-bolt");
  return gale::run(t);
}
