#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <map>
#include <mutex>
#include <vector>

#include "base/error.hpp"
#include "base/fd.hpp"
#include "gale/components.hpp"

namespace gale {
namespace {

constexpr std::size_t kBatchBytes = 64 << 10;

// A value must not be able to start a line or, where there are several, a column.
void append_text(std::string& line, std::string_view text, bool has_columns) {
  const auto contains = [&](char special) { return text.find(special) != std::string_view::npos; };
  if (!contains('\n') && !(has_columns && contains('\t'))) {
    line += text;
    return;
  }
  for (const char byte : text) {
    if (byte == '\n' || (byte == '\t' && has_columns)) {
      line += byte == '\n' ? "\\n" : "\\t";
    } else {
      line += byte;
    }
  }
}

/// A pipe takes a small write whole or not at all, so a worker that is killed tears no line.
std::string_view first_lines_for_a_pipe(std::string_view lines) {
  const std::size_t last = lines.rfind('\n', PIPE_BUF - 1);
  return lines.substr(0, (last != std::string_view::npos ? last : lines.find('\n')) + 1);
}

bool is_pipe(int fd) {
  struct stat status{};
  return ::fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode);
}

void append_line(std::string& lines, const Tuple& tuple) {
  for (std::size_t i = 0; i < tuple.size(); ++i) {
    if (i > 0) lines += '\t';
    const ValueView value = tuple[i];
    if (value.type() == Type::string) {
      append_text(lines, value.str(), tuple.size() > 1);
    } else if (value.type() == Type::integer) {
      const fmt::format_int digits(value.integer());
      lines.append(digits.data(), digits.size());
    } else if (value.type() == Type::real) {
      fmt::format_to(std::back_inserter(lines), "{}", value.real());
    } else {
      lines += to_string(value.copy());
    }
  }
  lines += '\n';
}

/// Keeps other tasks from a file while one writes, as a pipe may take a batch in pieces. A record
/// lock keeps out other workers, and a mutex the threads of this one.
class WriteTurn {
 public:
  WriteTurn(int fd, std::mutex& threads) : threads_(threads), fd_(fd) { lock(F_WRLCK); }
  WriteTurn(const WriteTurn&) = delete;
  WriteTurn& operator=(const WriteTurn&) = delete;
  ~WriteTurn() { lock(F_UNLCK); }

  static std::mutex& mutex_for(const std::string& path) {
    static std::mutex guard;
    static std::map<std::string, std::mutex> mutexes;
    const std::scoped_lock lock(guard);
    return mutexes[path];
  }

 private:
  void lock(short type) const {
    const flock whole_file{.l_type = type};
    TEMP_FAILURE_RETRY(::fcntl(fd_, F_SETLKW, &whole_file));
  }

  std::scoped_lock<std::mutex> threads_;
  int fd_;
};

}  // namespace

/// Gathers the tuples of one batch, and writes them when the executor has read what was waiting.
class FileBolt::Writing {
 public:
  Writing(Context& context, const std::string& path)
      : context_(context),
        name_(path == "-" ? "standard output" : fmt::format("'{}'", path)),
        file_(path == "-" ? Fd() : Fd::open(path, O_WRONLY | O_CREAT | O_APPEND)),
        fd_(file_ ? file_.get() : STDOUT_FILENO),
        is_pipe_(is_pipe(fd_)),
        mutex_(WriteTurn::mutex_for(path)) {}

  void add(const Tuple& in, Output& out) {
    if (held_.empty()) context_.after({}, [this] { write(); });
    append_line(lines_, in);
    held_.push_back(out.hold());
    if (lines_.size() >= kBatchBytes) write();
  }

  void write() {
    if (held_.empty()) return;
    try {
      context_.blocking([&] {
        const WriteTurn turn(fd_, mutex_);
        for (std::string_view rest = lines_; !rest.empty();) {
          const std::string_view piece = is_pipe_ ? first_lines_for_a_pipe(rest) : rest;
          write_all(fd_, piece, name_);
          rest.remove_prefix(piece.size());
        }
      });
      for (Held& held : held_) held.ack();
    } catch (const Error& error) {
      context_.stop_job(error.what());
    }
    held_.clear();
    lines_.clear();
    if (lines_.capacity() > kBatchBytes * 16) lines_.shrink_to_fit();
  }

 private:
  Context& context_;
  std::string name_;
  Fd file_;
  int fd_;
  bool is_pipe_;
  std::mutex& mutex_;
  std::string lines_;
  std::vector<Held> held_;
};

FileBolt::FileBolt(std::string path) : path_(std::move(path)) {}
FileBolt::~FileBolt() = default;

void FileBolt::open(Context& context) { writing_ = std::make_unique<Writing>(context, path_); }
void FileBolt::execute(const Tuple& in, Output& out) { writing_->add(in, out); }
void FileBolt::flush(Output& /*out*/) { writing_->write(); }

}  // namespace gale
