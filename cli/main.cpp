#include <csignal>
#include <exception>

#include "command_line.hpp"
#include "console.hpp"
#include "support/error.hpp"

int main(int argc, char** argv) {
  using gpulife::ExitStatus;
  // A file size limit is then an error like a full disk. Unlike SIG_IGN, no child inherits this.
  std::signal(SIGXFSZ, [](int) {});
  try {
    return static_cast<int>(gpulife::run_command_line({argv + 1, argv + argc}));
  } catch (const gpulife::InputError& error) {
    gpulife::print_message(error.what());
    return static_cast<int>(ExitStatus::wrong_usage);
  } catch (const std::exception& error) {
    gpulife::print_message(error.what());
    return static_cast<int>(ExitStatus::not_measured);
  }
}
