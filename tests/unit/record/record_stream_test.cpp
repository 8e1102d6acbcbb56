#include <doctest/doctest.h>

#include "record/json/record_json.hpp"
#include "record/streams/record_text.hpp"

namespace gpulife {

TEST_CASE("a launcher's tag in a record's own text does not cut the record") {
  const Record record{
      .notes = {{.saved_text = "the program printed [1,0]<stdout>: and [1,1]<stderr>:"}}};
  for (const std::string label : {" 7: ", "[1,0]<stdout>:"}) {
    const auto loaded = records_in(label + to_json(record), "job.out");
    CHECK(loaded.damage.empty());
    CHECK(loaded.records == Records{record});
  }
}

}  // namespace gpulife
