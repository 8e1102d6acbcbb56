#include "record/streams/text_encoding.hpp"

#include <fmt/core.h>
#include <iconv.h>
#include <simdjson.h>

#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

std::string to_utf8(std::string bytes, const char* encoding) {
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  auto unread = bytes.size();
  auto room = text.size();
  auto* converter = iconv_open("UTF-8", encoding);
  const bool opened = reinterpret_cast<std::intptr_t>(converter) != -1;
  if (opened) iconv(converter, &from, &unread, &to, &room);
  const auto cause = opened ? fmt::format("byte {} is wrong", from - bytes.data()) : errno_text();
  if (opened) iconv_close(converter);
  if (unread > 0)
    throw InputError(fmt::format("cannot read it as {}: {}. Save it as UTF-8.", encoding, cause));
  return text.substr(0, text.size() - room);
}

}  // namespace

std::string decode_text(std::string bytes) {
  if (bytes.starts_with("\xfe\xff") || bytes.starts_with("\xff\xfe"))
    bytes = to_utf8(std::move(bytes), "UTF-16");
  // Joined files may have a byte order mark each.
  bytes = replace_all(std::move(bytes), "\ufeff", "");
  if (!simdjson::validate_utf8(bytes)) bytes = to_utf8(std::move(bytes), "ISO-8859-1");
  if (!contains(bytes, "\r")) return bytes;
  return replace_all(replace_all(std::move(bytes), "\r\n", "\n"), "\r", "\n");
}

}  // namespace gpulife
