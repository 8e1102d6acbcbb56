#pragma once

#include <string_view>
#include <vector>

namespace gpulife {

// A Python framework that compiles kernels as a program runs, as plain data. The account names its
// time from this, and the rules take their advice on its cache from it.
struct PythonFramework {
  // A function that is on the stack while it compiles. An empty name stands for any in that file.
  struct Function {
    std::string_view file;  // How the path ends.
    std::string_view name;
  };
  // A variable that turns the cache off. An empty value stands for any.
  struct Switch {
    std::string_view variable;
    std::string_view value;
  };

  std::string_view title;
  std::vector<Function> compiles_in;
  std::string_view cache_variable;  // Empty if it keeps no cache.
  // Where the cache is without that variable, as a variable and a path under it; empty for nowhere.
  std::string_view default_base;
  std::string_view default_path;
  std::vector<Switch> switches;
  std::string_view also_set;  // An assignment without which short compilations are not kept.
};

const std::vector<PythonFramework>& python_frameworks();

// The owner of the cache of bytecode, in a CacheUse.
inline constexpr const char* bytecode_owner = "Python";

}  // namespace gpulife
