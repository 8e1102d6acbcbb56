#include "program/http_readiness.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace gpulife {
namespace {

// Each request costs the server time. These pauses keep that small, and the result at most 10 ms
// or a hundredth late.
constexpr std::int64_t least_request_pause_ns = 10'000'000;
constexpr std::int64_t request_pauses_in_age = 100;
// A page that is slow to make gets a twentieth of the time, unless that makes the result later
// than by a twentieth.
constexpr std::int64_t slow_page_factor = 20;
// A server may hold a request until it is ready, or for ever. So such a request stays open, and
// another joins it after this time, which then doubles.
constexpr std::int64_t first_patience_ns = 500'000'000;
constexpr std::size_t most_open_requests = 16;
constexpr std::size_t longest_answer_head = 1U << 16U;

// The connection ends with a reset. Otherwise the server's port would stay in TIME_WAIT, and the
// next run of a server without SO_REUSEADDR could not bind it.
Descriptor begin_connection(const std::string& address, int port) {
  const auto port_bytes = htons(static_cast<std::uint16_t>(port));
  sockaddr_in ipv4{.sin_family = AF_INET, .sin_port = port_bytes};
  const sockaddr_in6 ipv6{
      .sin6_family = AF_INET6, .sin6_port = port_bytes, .sin6_addr = in6addr_loopback};
  const bool is_ipv4 = inet_pton(AF_INET, address.c_str(), &ipv4.sin_addr) == 1;
  Descriptor client(
      socket(is_ipv4 ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const linger reset{.l_onoff = 1, .l_linger = 0};
  setsockopt(client.get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
  const int result =
      is_ipv4 ? connect(client.get(), reinterpret_cast<const sockaddr*>(&ipv4), sizeof ipv4)
              : connect(client.get(), reinterpret_cast<const sockaddr*>(&ipv6), sizeof ipv6);
  return result == 0 || errno == EINPROGRESS ? std::move(client) : Descriptor();
}

std::string outcome_of_status(std::optional<int> status) {
  if (!status) return "the server closed the connection without an answer";
  if (*status == 0) return "the server's answer was not plain HTTP";
  return fmt::format("the server's last answer had status {}{}", *status,
                     *status / 100 == 3 ? ", and gpulife follows no redirect" : "");
}

}  // namespace

std::optional<int> http_status_in(std::string_view answer) {
  constexpr std::string_view protocol = "HTTP/1.";
  constexpr std::size_t status_at = protocol.size() + 2;
  constexpr std::size_t digits = 3;
  while (answer.starts_with(protocol.substr(0, answer.size()))) {
    if (answer.size() <= status_at + digits) return std::nullopt;
    const int status = parse_integer(answer.substr(status_at, digits)).value_or(0);
    if (status < 100 || !contains(" \r\n", answer.substr(status_at + digits, 1))) return 0;
    if (status >= 200) return status;
    const auto end = answer.find("\r\n\r\n");
    if (end == std::string_view::npos) return std::nullopt;
    answer.remove_prefix(end + 4);
  }
  return 0;
}

void HttpReadiness::ask(std::int64_t now_ns) {
  const auto address = until_.host != "localhost" ? until_.host : uses_ipv6_ ? "::1" : "127.0.0.1";
  if (exchanges_.size() == most_open_requests) exchanges_.pop_front();
  const auto waiting = std::ranges::count(exchanges_, false, &Exchange::is_answered);
  next_request_ns_ = now_ns + (first_patience_ns << waiting);
  if (answers_ == 0) last_outcome_ = "its port was open, but no answer came";
  auto& exchange = exchanges_.emplace_back(
      Exchange{begin_connection(address, until_.port), now_ns,
               fmt::format("GET {} HTTP/1.1\r\nHost: {}:{}\r\nUser-Agent: gpulife\r\n"
                           "Accept: */*\r\nConnection: close\r\n\r\n",
                           until_.target, until_.host, until_.port)});
  if (!advance(exchange, now_ns)) exchanges_.pop_back();
}

bool HttpReadiness::is_ready(std::int64_t now_ns) {
  exchanges_.remove_if([&](Exchange& exchange) { return !advance(exchange, now_ns); });
  return is_ready_;
}

// False when the connection is over. An answer is read to its end, so that the server sees no
// error.
bool HttpReadiness::advance(Exchange& exchange, std::int64_t now_ns) {
  const int client = exchange.socket.get();
  if (auto& unsent = exchange.unsent; !unsent.empty()) {
    const auto sent = send(client, unsent.data(), unsent.size(), MSG_NOSIGNAL);
    if (sent >= 0) unsent.erase(0, static_cast<std::size_t>(sent));
    if (sent >= 0 || errno == EAGAIN) return true;
    uses_ipv6_ = !uses_ipv6_;
    if (answers_ == 0) last_outcome_ = "its port was open, but not at " + until_.host;
    pause_from(now_ns);
    return false;
  }
  std::array<char, longest_answer_head> bytes;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const auto got = recv(client, bytes.data(), bytes.size(), 0);
  if (got < 0 && errno == EAGAIN) return true;
  if (exchange.is_answered) return got > 0;
  if (got > 0) exchange.answer.append(bytes.data(), static_cast<std::size_t>(got));
  const auto status = http_status_in(exchange.answer);
  if (status || got <= 0 || exchange.answer.size() > longest_answer_head)
    note_answer(exchange, status, now_ns);
  return got > 0;
}

void HttpReadiness::note_answer(Exchange& exchange, std::optional<int> status,
                                std::int64_t now_ns) {
  exchange.is_answered = true;
  is_ready_ |= status.value_or(0) / 100 == 2;
  // A server that ends breaks the last connection, which says less than its last answer.
  if (status || answers_ == 0) last_outcome_ = outcome_of_status(status);
  ++answers_;
  quickest_answer_ns_ = std::min(quickest_answer_ns_, now_ns - exchange.began_ns);
  pause_from(now_ns);
}

// The first answer may have waited for the server to begin, so it does not show a slow page.
void HttpReadiness::pause_from(std::int64_t now_ns) {
  const auto age_ns = now_ns - spawned_ns_;
  const auto for_slow_page_ns =
      answers_ < 2 ? 0
                   : std::min(slow_page_factor * quickest_answer_ns_, age_ns / slow_page_factor);
  next_request_ns_ =
      now_ns + std::max({least_request_pause_ns, age_ns / request_pauses_in_age, for_slow_page_ns});
}

}  // namespace gpulife
