#pragma once

// The built-in spouts and bolts.

#include <memory>
#include <string>

#include "gale/topology.hpp"

namespace gale {

/// The stream on which a built-in spout gives up a tuple that keeps failing: the tuple's own
/// fields, then "reason".
inline constexpr const char* kDeadLetters = "dead-letters";

/// Emits each line of a file, a pipe or standard input, without its line end, as the field "line".
///
/// Several tasks share the input. A line that fails is replayed, with back-off.
class LineSpout final : public Spout {
 public:
  explicit LineSpout(File file);
  ~LineSpout() override;

  static void declare(SpoutBuilder& spout);

  void open(Context& context) override;
  Next next(SpoutOutput& out) override;
  void ack(MessageId id) override;
  void fail(MessageId id, const Failure& why) override;
  Positions positions() const override;
  void seek(const Positions& positions) override;

 private:
  class Reading;

  File file_;
  std::unique_ptr<Reading> reading_;
};

/// Appends each tuple to a file as a line of tab-separated values, and acks it once it is written.
/// Lines of different tasks do not mix.
class FileBolt : public Bolt {
 public:
  /// `-` is standard output.
  explicit FileBolt(std::string path);
  ~FileBolt() override;

  void open(Context& context) override;
  void execute(const Tuple& in, Output& out) override;
  void flush(Output& out) override;

 private:
  class Writing;

  std::string path_;
  std::unique_ptr<Writing> writing_;
};

/// A `FileBolt` for standard output.
class PrintBolt final : public FileBolt {
 public:
  PrintBolt() : FileBolt("-") {}
};

}  // namespace gale
