#pragma once

#include <functional>

#include "features/probe/watch.hpp"
#include "record/privacy/redaction.hpp"
#include "record/streams/record_store.hpp"
#include "support/descriptor.hpp"

namespace gpulife {

// A watch's record on disk: its first line, and then a whole line for each interval.
class WatchFile final : public WatchLog {
 public:
  // Saves nothing without a destination, which is made of `place`. `redactor` may be null.
  WatchFile(std::optional<Destination> destination, const std::string& place, Redactor* redactor,
            std::function<void(const std::string&)> say)
      : destination_(std::move(destination)),
        path_(place),
        is_stream_(destination_ && is_stream(path_)),
        redactor_(redactor),
        say_(std::move(say)) {}

  bool begin(const Record& record) override;
  bool append(const WatchInterval& interval) override;
  // Puts the record, as one line, in the place of all that was written. A stream stays as it is.
  void replace_with(const Record& record);

  bool failed() const { return failed_; }

 private:
  template <class Write>
  bool attempt(const Write& write);

  std::optional<Destination> destination_;
  Path path_;
  bool is_stream_;
  Redactor* redactor_;
  std::function<void(const std::string&)> say_;
  Descriptor file_;
  bool failed_ = false;
};

}  // namespace gpulife
