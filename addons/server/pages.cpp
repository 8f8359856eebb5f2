#include "pages.hpp"

#include "text.hpp"

#include <signalbox/console.hpp>

#include <fmt/core.h>
#include <openssl/sha.h>

#include <algorithm>

namespace signalbox::server {
namespace {

constexpr std::string_view sign_in_style = R"(
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { display: grid; place-items: center; min-height: 90vh; margin: 0 }
form { display: grid; gap: .75rem; width: min(24rem, 90vw) }
h1, p { margin: 0 }
input, button { font: inherit; padding: .5rem .75rem }
#problem { color: light-dark(#b3261e, #ffb4ab); min-height: 1.5em }
)";

// A fragment is never sent to a server, so `#token=...` enters no log.
constexpr std::string_view sign_in_script = R"(
async function signIn(token) {
  const problem = document.getElementById("problem");
  try {
    const headers = { Authorization: "Bearer " + token };
    const response = await fetch("api/session", { method: "POST", headers });
    if (response.status === 401) throw new Error("That is not this server's token.");
    if (!response.ok) throw new Error((await response.json()).message);
    sessionStorage.setItem("signalbox-token", token);
    history.replaceState(null, "", "./" + location.hash);
    location.reload();
  } catch (error) {
    problem.textContent = error.message;
  }
}
function takeTokenFromAddress() {
  if (!location.hash.startsWith("#token=")) return;
  const token = decodeURIComponent(location.hash.slice("#token=".length));
  history.replaceState(null, "", location.pathname);
  signIn(token);
}
document.forms[0].addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(document.getElementById("token").value.trim());
});
addEventListener("hashchange", takeTokenFromAddress);
takeTokenFromAddress();
)";

constexpr std::string_view sign_in_html = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in to Signalbox</title>
<link rel="icon" href="data:,">
<style>{}</style>
<main><form>
<h1>Signalbox</h1>
<p>The token is in <code>SIGNALBOX_TOKEN</code>, or else in the file <code>token</code> in the
store's folder.</p>
<label for="token">Token</label>
<input id="token" type="password" autocomplete="current-password" required autofocus>
<button>Sign in</button>
<p id="problem" role="alert"></p>
</form></main>
<script>{}</script>
</html>
)";

std::string hash_source(std::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return "'sha256-" + to_base64(digest) + "'";
}

Pairs page_headers(std::string_view scripts, std::string_view styles) {
  return {{"Content-Security-Policy",
           fmt::format("default-src 'none'; script-src {}; style-src {}; img-src 'self' data:; "
                       "connect-src 'self'; base-uri 'none'; form-action 'none'; "
                       "frame-ancestors 'none'",
                       scripts, styles)},
          {"Cross-Origin-Opener-Policy", "same-origin"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"Referrer-Policy", "same-origin"}};
}

const ConsoleFile* find_file(const Request& request) {
  if (request.method != "GET") return nullptr;
  const std::string path = joined_path(request.path);
  const auto files = console_files();
  const auto found =
      std::ranges::find(files, path.empty() ? "/index.html" : path, &ConsoleFile::path);
  return found == files.end() ? nullptr : &*found;
}

}  // namespace

bool is_for_console(const Request& request) {
  return find_file(request) != nullptr;
}

std::optional<Response> console_file(const Request& request) {
  const ConsoleFile* file = find_file(request);
  if (file == nullptr) return std::nullopt;
  return Response{.content_type = std::string{file->content_type},
                  .body = std::string{file->body},
                  .headers = page_headers("'self'", "'self'"),
                  .immutable = file->path.starts_with("/assets/")};
}

Response sign_in_page() {
  return {Status::unauthorized, "text/html; charset=utf-8",
          fmt::format(sign_in_html, sign_in_style, sign_in_script),
          page_headers(hash_source(sign_in_script), hash_source(sign_in_style))};
}

}  // namespace signalbox::server
