#pragma once

#include <map>
#include <string>
#include <vector>

// The script of a simulated driver: the file `scenario` beside its library. README.md here has the
// language.
namespace simulated {

struct Rule {
  std::string event;
  std::string action;
  std::string argument;
  std::map<std::string, std::string> options;
  int line = 0;
};

struct Scenario {
  std::string directory;
  std::map<std::string, std::string> settings;
  std::vector<Rule> rules;

  std::string text(const std::string& name, const std::string& otherwise) const;
  int number(const std::string& name, int otherwise) const;
};

const Scenario& scenario();

}  // namespace simulated
