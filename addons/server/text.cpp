#include "text.hpp"

#include <openssl/evp.h>
#include <boost/locale/encoding_utf.hpp>

#include <strings.h>

#include <algorithm>
#include <memory>

namespace signalbox::server {
namespace {

std::string without_invalid_bytes(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size());
}

const unsigned char* as_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

unsigned char* as_room(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

}  // namespace

bool is_utf8(std::string_view text) {
  return without_invalid_bytes(text).size() == text.size();
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 80;
  return '\'' + without_invalid_bytes(text.substr(0, longest)) +
         (text.size() > longest ? "...'" : "'");
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return left.size() == right.size() && strncasecmp(left.data(), right.data(), left.size()) == 0;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t from = 0; !text.empty() && from <= text.size();) {
    const std::size_t end = std::min(text.find(separator, from), text.size());
    parts.push_back(text.substr(from, end - from));
    from = end + 1;
  }
  return parts;
}

std::string to_base64(std::string_view bytes) {
  std::string text(((bytes.size() + 2) / 3 * 4) + 1, '\0');
  text.resize(EVP_EncodeBlock(as_room(text), as_bytes(bytes), static_cast<int>(bytes.size())));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  // OpenSSL takes a hyphen as the end of the input.
  if (text.find('-') != std::string_view::npos) return std::nullopt;
  const std::unique_ptr<EVP_ENCODE_CTX, void (*)(EVP_ENCODE_CTX*)> decoder{EVP_ENCODE_CTX_new(),
                                                                           EVP_ENCODE_CTX_free};
  EVP_DecodeInit(decoder.get());
  std::string bytes(text.size() + 3, '\0');
  int size = 0;
  int rest = 0;
  if (EVP_DecodeUpdate(decoder.get(), as_room(bytes), &size, as_bytes(text),
                       static_cast<int>(text.size())) < 0 ||
      EVP_DecodeFinal(decoder.get(), as_room(bytes) + size, &rest) < 0) {
    return std::nullopt;
  }
  bytes.resize(size + rest);
  return bytes;
}

}  // namespace signalbox::server
