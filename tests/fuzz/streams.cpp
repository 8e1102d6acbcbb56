#include <algorithm>
#include <array>
#include <deque>

#include "property.hpp"

namespace gpulife {
namespace {

// All that a RecordStream finds in the text, when it gets so many bytes at a time.
Strings found_in(std::string_view text, std::size_t block) {
  RecordStream stream;
  Strings all;
  const auto add = [&](const std::vector<RecordStream::Found>& some) {
    for (const auto& found : some) all.push_back(found.place() + found.damage + found.text);
  };
  for (std::size_t at = 0; at < text.size(); at += block) add(stream.add(text.substr(at, block)));
  add(stream.finish());
  return all;
}

// The lines that a launcher prints for one rank: labelled pieces of at least 512 bytes.
std::deque<std::string> pieces_of(std::string_view text, const std::string& label,
                                  std::size_t size) {
  std::deque<std::string> pieces;
  for (std::size_t at = 0; at < text.size(); at += size)
    pieces.push_back(fmt::format("{}{}\n", label, text.substr(at, size)));
  return pieces;
}

// Records with any text in them come back whole, however the launcher cut and mixed them.
void check_launcher(FuzzedDataProvider input) {
  constexpr std::array forms{"{:2}: ", "n{}: ", "gw: {}: ", "[1,{}]<stdout>:"};
  const std::string_view form = forms.at(input.ConsumeIntegralInRange(0U, 3U));
  Strings sent;
  std::vector<std::deque<std::string>> ranks;
  for (const int rank : {1, 10, 11}) {
    Record record{.node = {std::to_string(rank)},
                  .notes = {{.saved_text = input.ConsumeRandomLengthString(60)}}};
    record.label.assign(input.ConsumeIntegralInRange(0U, 1200U), 'x');
    sent.push_back(to_json(record));
    ranks.push_back(pieces_of(trim(sent.back()), fmt::format(fmt::runtime(form), rank),
                              input.ConsumeIntegralInRange(512U, 600U)));
  }
  std::string text;
  while (!ranks.empty()) {
    auto& pieces = ranks[input.ConsumeIntegralInRange<std::size_t>(0, ranks.size() - 1)];
    text += pieces.front() + (input.ConsumeBool() ? "srun: error: task 7: Exited\n" : "");
    pieces.pop_front();
    std::erase_if(ranks, [](const auto& rest) { return rest.empty(); });
  }
  const auto loaded = records_in(text, "input");
  Records wanted;
  for (const auto& line : sent) wanted.push_back(records_from_json(line).at(0));
  require(loaded.damage.empty() && std::ranges::is_permutation(loaded.records, wanted),
          "labelled records come back whole", text);
}

}  // namespace
}  // namespace gpulife

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gpulife;
  const std::string text(data, data + size);
  require(found_in(text, 1 + size % 13) == found_in(text, size), "the blocks' size is no matter");
  read_and_check(text);
  check_launcher({data, size});
  return 0;
}
