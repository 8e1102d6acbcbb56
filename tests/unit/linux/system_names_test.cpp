#include <doctest/doctest.h>
#include <sys/syscall.h>

#include "linux/blocking_calls.hpp"
#include "linux/demangle.hpp"

namespace gpulife {

TEST_CASE("a symbol is shown as in the source, without its parameters") {
  CHECK(demangle("_ZN2at6native3addEPfi") == "at::native::add");
  CHECK(demangle("_Z5scaleIfEvPT_") == "scale");
  CHECK(demangle("_ZN2at12_GLOBAL__N_14fillEv") == "at::fill");
  CHECK(demangle("f") == "f");
  CHECK(demangle("_Znot-mangled") == "_Znot-mangled");
}

TEST_CASE("a blocking call says what it waits for, and an unknown one does not guess") {
  CHECK(blocking_call(SYS_flock).blocked == Blocked::file_lock);
  CHECK(blocking_call(SYS_flock).operand == Operand::descriptor);
  CHECK(std::string(blocking_call(SYS_pread64).name) == "read");
  CHECK(blocking_call(SYS_getpid).blocked == Blocked::other);
}

}  // namespace gpulife
