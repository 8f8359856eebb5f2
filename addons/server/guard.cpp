#include "guard.hpp"

#include "http/listener.hpp"
#include "text.hpp"

#include <signalbox/error.hpp>

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>

namespace signalbox::server {
namespace {

namespace fs = std::filesystem;
using Digest = std::array<unsigned char, 32>;

constexpr std::size_t shortest_public_token = 16;

template <class... Arguments>
[[noreturn]] void refuse_options(fmt::format_string<Arguments...> format,
                                 Arguments&&... arguments) {
  throw Error{ErrorCode::invalid_argument,
              fmt::format(format, std::forward<Arguments>(arguments)...)};
}

std::string to_hex(const Digest& bytes) {
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string random_token() {
  Digest bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) {
    throw Error{ErrorCode::invalid_state, "expected random bytes for a token, found none"};
  }
  return to_hex(bytes);
}

std::string derived_from(const std::string& token, std::string_view purpose) {
  Digest digest{};
  HMAC(EVP_sha256(), token.data(), static_cast<int>(token.size()),
       reinterpret_cast<const unsigned char*>(purpose.data()), purpose.size(), digest.data(),
       nullptr);
  return to_hex(digest);
}

/// Takes as long wherever the two differ.
bool same_secret(std::string_view given, std::string_view secret) {
  return given.size() == secret.size() &&
         CRYPTO_memcmp(given.data(), secret.data(), secret.size()) == 0;
}

void create_if_missing(const fs::path& file) {
  const std::string line = random_token() + '\n';
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0 && errno == EEXIST) return;
  const bool written = descriptor >= 0 &&
                       write(descriptor, line.data(), line.size()) == std::ssize(line) &&
                       fsync(descriptor) == 0;
  const std::error_code fault{errno, std::generic_category()};
  if (descriptor >= 0) close(descriptor);
  if (!written) refuse_options("expected to write {}, found: {}", file.string(), fault.message());
}

std::string token_in(const fs::path& file) {
  create_if_missing(file);
  std::string line;
  std::getline(std::ifstream{file}, line);
  if (trimmed(line).empty()) {
    refuse_options("expected a token in {}, found none; remove the file to get a new one",
                   file.string());
  }
  const auto others = fs::perms::group_all | fs::perms::others_all;
  if ((fs::status(file).permissions() & others) != fs::perms::none) {
    refuse_options("expected {0} to be for its owner alone, found it open to others; chmod 600 {0}",
                   file.string());
  }
  return std::string{trimmed(line)};
}

/// Empty if there is none.
std::string find_token(const ServerOptions& options) {
  if (!options.token.empty()) return options.token;
  const char* given = std::getenv("SIGNALBOX_TOKEN");
  if (given != nullptr && *given != '\0') return given;
  return options.token_file.empty() ? "" : token_in(options.token_file);
}

std::string safe_token(const ServerOptions& options) {
  const bool is_public = !is_loopback(options.address);
  if (is_public && options.certificate.empty() && !options.behind_tls_proxy) {
    refuse_options(
        "expected TLS on {}, which is not loopback, found none; give a certificate (--tls-cert, "
        "--tls-key), or say that a proxy provides TLS (--behind-tls-proxy)",
        options.address);
  }
  std::string token = find_token(options);
  if (token.empty()) return token;
  if (!std::ranges::all_of(token, [](char next) { return next > ' ' && next <= '~'; })) {
    refuse_options("expected a token of printable ASCII with no spaces, found other characters");
  }
  if ((is_public || options.behind_tls_proxy) && token.size() < shortest_public_token) {
    refuse_options("expected a token of {} characters or more beyond loopback, found {}",
                   shortest_public_token, token.size());
  }
  return token;
}

/// A tunnel or a container may change the port.
std::string_view without_port(std::string_view authority) {
  const std::size_t colon = authority.rfind(':');
  const bool has_port =
      colon != std::string_view::npos && to_number<std::uint16_t>(authority.substr(colon + 1));
  return has_port ? authority.substr(0, colon) : authority;
}

}  // namespace

void check_safety(const ServerOptions& options) {
  safe_token(options);
}

Guard::Guard(const ServerOptions& options)
    : token_{safe_token(options)},
      // Servers on several ports of one host share a browser's cookies, so the names differ too.
      pass_{fmt::format("signalbox-{:.8}={}", derived_from(token_, "name"),
                        derived_from(token_, "pass"))},
      hosts_{options.hosts},
      has_tls_{!options.certificate.empty()} {
  if (token_.empty()) {
    refuse_options("expected a token, a token file or SIGNALBOX_TOKEN, found none");
  }
}

bool Guard::is_listed(std::string_view host) const {
  return std::ranges::any_of(hosts_, [host](std::string_view listed) {
    return equal_ignoring_case(without_port(listed), host);
  });
}

void Guard::check_host_and_origin(const Request& request) const {
  const std::string& authority = request.headers.host;
  const std::string_view host = without_port(authority);
  if (host != request.local_address && host != "127.0.0.1" && host != "[::1]" &&
      !equal_ignoring_case(host, "localhost") && !is_listed(host)) {
    throw Refusal{Status::forbidden, "Host: expected a name of this server, found " +
                                         excerpt(authority) + "; --host allows another"};
  }
  const std::string& origin = request.headers.origin;
  if (origin.empty() || origin == "http://" + authority || origin == "https://" + authority) return;
  // A proxy may have put its own name for the server in Host.
  const auto is_origin = [&origin](const std::string& name) { return origin == "https://" + name; };
  if (std::ranges::any_of(hosts_, is_origin)) return;
  throw Refusal{Status::forbidden, "Origin: expected this server's own, found " + excerpt(origin)};
}

bool Guard::has_token(const Request& request) const {
  const std::string_view header = request.headers.authorization;
  const std::string_view scheme = header.substr(0, header.find(' '));
  const std::string_view given = trimmed(header.substr(scheme.size()));
  if (equal_ignoring_case(scheme, "Bearer")) return same_secret(given, token_);
  if (!equal_ignoring_case(scheme, "Basic")) return false;
  const std::string login = from_base64(given).value_or("");
  const std::size_t colon = login.find(':');
  return colon != std::string::npos &&
         same_secret(std::string_view{login}.substr(colon + 1), token_);
}

std::string Guard::pass_cookie() const {
  return pass_ + "; Path=/; HttpOnly; SameSite=Strict" + (has_tls_ ? "; Secure" : "");
}

std::string Guard::expired_pass_cookie() const {
  return pass_.substr(0, pass_.find('=')) + "=; Path=/; Max-Age=0";
}

bool Guard::has_pass(const Request& request) const {
  return std::ranges::any_of(split(request.headers.cookie, ';'), [this](std::string_view cookie) {
    return same_secret(trimmed(cookie), pass_);
  });
}

}  // namespace signalbox::server
