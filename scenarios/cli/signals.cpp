#include "scenarios/cli/signals.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

#include "scenarios/cli/command_line.hpp"
#include "sim/kernel/assert.hpp"

namespace ksim::cli {
namespace {

std::atomic<int> waiting_signal = 0;
std::array<std::atomic<const char*>, 4> unfinished_paths{};
std::array<char, 8192> replay_text{};
std::array<char, size_t{1} << 16> handler_stack{};  // a fiber that overflows has no stack left

void say(std::string_view text) {
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, text.data(), text.size());
}

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_interrupt(int signal) {
  waiting_signal = signal;
  if (std::ranges::none_of(unfinished_paths, [](const auto& path) { return path != nullptr; }))
    die_of(signal);
}

void on_crash(int) {
  for (const char* path : unfinished_paths) {
    if (path != nullptr && ::unlink(path) != 0) ::rmdir(path);
  }
  say("\nksim: a fault in ksim itself: it crashed\n");
  if (replay_text[0] != '\0') {
    say("Replay it with: ");
    say(replay_text.data());
    say("\n");
  }
  ::_exit(static_cast<int>(ExitStatus::fault_in_ksim));
}

// A signal that nohup ignores, or that a sanitizer handles, is left alone.
void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  ::sigaction(signal, nullptr, &action);
  if (action.sa_handler != SIG_DFL) return;
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK;
  ::sigaction(signal, &action, nullptr);
}

}  // namespace

void install_signal_handlers() {
  stack_t stack{};
  ::sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) != 0) {
    stack = {};
    stack.ss_sp = handler_stack.data();
    stack.ss_size = handler_stack.size();
    ::sigaltstack(&stack, nullptr);
  }
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) handle(signal, on_interrupt);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) handle(signal, on_crash);
  handle(SIGXFSZ, SIG_IGN);  // the write then fails, and is reported
}

void set_replay_command(std::string_view command) {
  replay_text.at(command.copy(replay_text.data(), replay_text.size() - 1)) = '\0';
}

void stop_if_interrupted() {
  if (waiting_signal != 0) throw Interrupted();
}

void die_if_interrupted() {
  if (waiting_signal != 0) die_of(waiting_signal);
}

UnfinishedOutput::UnfinishedOutput(std::filesystem::path path) : path_(std::move(path)) {
  auto* slot = std::ranges::find_if(unfinished_paths, [](const auto& each) { return each == nullptr; });
  KSIM_ASSERT(slot != unfinished_paths.end());
  *slot = path_.c_str();
}

UnfinishedOutput::~UnfinishedOutput() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  for (auto& slot : unfinished_paths) {
    if (slot == path_.c_str()) slot = nullptr;
  }
}

}  // namespace ksim::cli
