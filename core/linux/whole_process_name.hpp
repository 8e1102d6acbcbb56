#pragma once

#include <fstream>
#include <string>

// All in this header, since the worker links nothing of this folder.
namespace gpulife {

// The name of a process's program or script; empty if it is gone. The kernel keeps only its start,
// so the rest is looked for in the command line, where a script follows its interpreter. Reading
// that can block on a process that is stuck, which `process_name` never does.
inline std::string whole_process_name(int pid) {
  constexpr std::size_t kept_letters = 15;
  constexpr int words_to_script = 3;
  const auto directory = "/proc/" + std::to_string(pid);
  std::string name;
  std::getline(std::ifstream(directory + "/comm"), name);
  if (name.size() < kept_letters) return name;
  std::ifstream command(directory + "/cmdline");
  std::string word;
  for (int i = 0; i < words_to_script && std::getline(command, word, '\0'); ++i) {
    word.erase(0, word.rfind('/') + 1);
    // A title that a program gives itself may go on with its arguments.
    if (word.starts_with(name)) return word.substr(0, word.find(' ', kept_letters));
  }
  return name;
}

}  // namespace gpulife
