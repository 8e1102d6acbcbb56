#pragma once

#include <optional>
#include <string>

namespace gpulife {

// Whether the cell is empty, or says so, as - and n/a do.
bool means_nothing(const std::string& cell);

// Reads a table's times. Whether 1,234 is a fraction is learned from the table's other cells.
class TimeReader {
 public:
  explicit TimeReader(char separator) : separator_(separator) {}

  // Call for every time cell before reading any.
  void learn_from(const std::string& cell);

  // Nothing for an empty cell. Throws InputError for what is ambiguous or no time.
  std::optional<double> seconds_in(const std::string& cell,
                                   std::optional<double> column_unit) const;

  // Whether only the separator says that this cell's comma marks decimals.
  bool assumes_decimal_comma(const std::string& cell) const {
    return separator_ == ';' && !decimal_points_ && !decimal_commas_ &&
           cell.find(',') != std::string::npos;
  }

 private:
  std::string plain_number(const std::string& digits) const;

  char separator_;
  bool decimal_points_ = false;
  bool decimal_commas_ = false;
};

}  // namespace gpulife
