#pragma once

#include <memory>
#include <vector>

#include "engine/executor.hpp"
#include "engine/ledger.hpp"
#include "gale/spout.hpp"

namespace gale::engine {

/// Asks spouts for tuples, keeps the ledger of their trees, and tells them how each ended.
class SpoutExecutor final : public Executor {
 public:
  SpoutExecutor(Host& host, std::size_t index);

  Spout& spout(const Task& task) const { return *sources_[task.offset].spout; }

  void direct(const model::Orders& orders) override;
  void on_loss(const std::string& reason) override;
  void emit(Task& task, const Emission& emission, const detail::Anchoring& anchoring) override;

 private:
  struct Source {
    std::unique_ptr<Spout> spout;
    TimePoint due;  // of the next call of `next`
    bool done = false;
    int empty_polls = 0;
  };

  void start() override;
  Work work(TimePoint now) override;
  void run_callback(Task& task, Callback& callback) override;
  void close_task(Task& task) override;
  TimePoint tend_while_blocked() override;
  void publish_tasks() override;

  void obey(const model::Directive& directive, const std::map<TaskId, Positions>& positions);
  void for_each_spout(std::string_view call, const std::function<void(Task&, Spout&)>& action);
  std::size_t absorb_acks();
  void report_endings();
  std::size_t poll(Task& task, std::size_t most_calls);
  void note_whether_full();
  void pass_marker();

  std::vector<Source> sources_;
  std::size_t next_source_ = 0;
  Ledger ledger_;
  Ledger::Endings endings_;
  std::size_t max_pending_;
  bool warned_of_full_ledger_ = false;
  model::Directive directive_;
  std::uint64_t passed_round_ = 0;
  bool exhausted_ = false;
  bool closing_ = false;

  std::atomic<bool> has_loss_{false};
  std::mutex loss_mutex_;
  std::string loss_;
};

}  // namespace gale::engine
