#pragma once

#include <filesystem>
#include <stdexcept>
#include <string_view>

// What the program does when it is interrupted or crashes. Signals belong to the process, so this is the one
// place in ksim with global state. No simulation reads it.
namespace ksim::cli {

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted; no output file was written") {}
};

// From here on a crash exits with status 3, and an interrupt first lets unfinished outputs be removed.
void install_signal_handlers();

// What a crash will print.
void set_replay_command(std::string_view command);

// Throws Interrupted if a signal is waiting for unfinished outputs to be removed.
void stop_if_interrupted();

// Dies of the signal that was waiting, if there was one, so that the shell sees it.
void die_if_interrupted();

// While one exists, interrupts wait for stop_if_interrupted(), and a crash removes the file.
class UnfinishedOutput {
 public:
  explicit UnfinishedOutput(std::filesystem::path path);
  // Removes whatever is still at the path.
  ~UnfinishedOutput();
  UnfinishedOutput(const UnfinishedOutput&) = delete;
  UnfinishedOutput& operator=(const UnfinishedOutput&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace ksim::cli
