#pragma once

namespace gpulife {

// A span of time that an experiment may use, and the one way to share it out. Its moments are the
// executor's. A rule that counts only its own samples begins at 0, and gives their cost as `now`.
class Budget {
 public:
  explicit Budget(double seconds, double begins = 0) : seconds_(seconds), begins_(begins) {}

  double seconds() const { return seconds_; }
  double ends() const { return begins_ + seconds_; }
  // It is negative after the end.
  double left(double now) const { return ends() - now; }
  bool allows(double cost, double now) const { return cost <= left(now); }

  // One of so many equal shares of the whole.
  Budget share(double shares) const { return Budget(seconds_ / shares, begins_); }
  // The same of what is left now, so that what earlier work did not use is carried over.
  Budget share(double shares, double now) const { return Budget(left(now) / shares, now); }
  // With the same beginning and another length.
  Budget changed_to(double seconds) const { return Budget(seconds, begins_); }

 private:
  double seconds_;
  double begins_;
};

}  // namespace gpulife
