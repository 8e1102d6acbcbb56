#include "record/streams/text_encoding.hpp"

#include <doctest/doctest.h>

#include "support/error.hpp"

namespace gpulife {

TEST_CASE("every encoding of a text decodes to the same UTF-8") {
  using std::string_literals::operator""s;
  const std::string expected = "5 \u00b5s\n";
  CHECK(decode_text("\ufeff5 \u00b5s\r\n") == expected);
  CHECK(decode_text("5 \xb5s\r") == expected);
  CHECK(decode_text("\xff\xfe\x35\0 \0\xb5\0s\0\n\0"s) == expected);
  CHECK(decode_text("\xfe\xff\xd8\x3d\xde\x00"s) == "\U0001f600");
  CHECK(decode_text("\xfe\xff\x82\x82\x70\xb9") == "\u8282\u70b9");
  CHECK(decode_text("\xb5\xb5\xb5") == "\u00b5\u00b5\u00b5");
}

TEST_CASE("UTF-16 that was cut inside a character is refused") {
  CHECK_THROWS_WITH_AS(decode_text("\xff\xfe\x82\x82\x70"),
                       "cannot read it as UTF-16: byte 4 is wrong. Save it as UTF-8.", InputError);
}

}  // namespace gpulife
