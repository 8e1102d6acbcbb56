#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "support/text.hpp"

namespace gpulife {

// Turns a flag's text into its value, or into nothing if the text does not fit.
template <class T>
using ValueParser = std::function<std::optional<T>(const std::string&)>;

// What a flag's value names. No output may replace a file that another flag or a command names.
enum class Names { no_file, output_file, input_file, command };

// The type of a flag's value. A flag of Strings may be repeated, and its items add up.
struct ValueType {
  std::variant<ValueParser<std::string>, ValueParser<Strings>, ValueParser<int>,
               ValueParser<double>, ValueParser<std::uint64_t>>
      parser = ValueParser<std::string>([](const std::string& text) { return text; });
  std::string wanted;  // It completes the error message "--runs takes ...".
  Names names = Names::no_file;
  std::string ending;  // The usual ending of an output file's name, such as ".json".
};

// The comments give the type to ask Arguments for.
ValueType choice_value(const Strings& choices);              // std::string, in lower case
ValueType name_value(Names names);                           // std::string
ValueType output_value(std::string ending);                  // std::string
ValueType list_value();                                      // Strings, split at commas
ValueType repeated_value();                                  // Strings, one for each use
ValueType count_value(int most);                             // int
ValueType size_value(std::uint64_t least);                   // std::uint64_t, in bytes
ValueType time_value(double least = 0, double most = 1e300,  // double, in seconds
                     std::string wanted = "a time above zero, such as 500ms, 60s or 5m");

// `ab` and `doctor` measure either gpulife's own workload or the user's program.
enum class AppliesTo { both, workload, program };

// One flag of the command line. Its parsing, its help, the man page and the completion follow it.
struct Flag {
  std::string name;
  std::string value_name;  // The help shows it. A switch has none.
  std::string help;
  ValueType type;
  std::string default_value;
  char letter = '\0';
  AppliesTo applies_to = AppliesTo::both;
  std::string heading;  // The help lists it under this.
};

// The flags of one command, in the order of its help.
using Flags = std::vector<Flag>;

Flag for_workload(Flag flag);
Flag for_program(Flag flag);

// A flag that several commands take, with the help that fits one of them.
Flag with_help(const std::string& shared_name, std::string help);

// A heading of the help, and the space-separated names of the flags under it.
struct FlagGroup {
  std::string heading;
  std::string names;
};

// The flags that the groups name. Each is the command's own, or else the shared one of that name.
Flags flags_of(const std::vector<FlagGroup>& groups, const Flags& own = {});

// A time or a size as a flag takes it, for the help: "2ms", "4m", "64MiB".
std::string time_word(double seconds);
std::string size_word(std::uint64_t bytes);

}  // namespace gpulife
