#pragma once

#include "http/message.hpp"

#include <signalbox/server/options.hpp>

#include <string>
#include <vector>

namespace signalbox::server {

/// Decides who may ask.
class Guard {
 public:
  /// Finds or makes the token. Throws `invalid_argument` if the options are not safe.
  explicit Guard(const ServerOptions& options);

  [[nodiscard]] const std::string& token() const { return token_; }

  /// Throws `Refusal` if the request names another host, or comes from another site's page.
  void check_host_and_origin(const Request& request) const;
  [[nodiscard]] bool has_token(const Request& request) const;

  /// A browser sends no token when it loads a page, so it gets a pass for the console's files. It
  /// sends that cookie to every port of the host, so the pass opens nothing else.
  [[nodiscard]] std::string pass_cookie() const;
  [[nodiscard]] std::string expired_pass_cookie() const;
  [[nodiscard]] bool has_pass(const Request& request) const;

 private:
  [[nodiscard]] bool is_listed(std::string_view host) const;

  std::string token_;
  std::string pass_;  ///< As `name=value`.
  std::vector<std::string> hosts_;
  bool has_tls_;
};

/// Throws as a `Guard` would, but lets there be no token yet.
void check_safety(const ServerOptions& options);

}  // namespace signalbox::server
