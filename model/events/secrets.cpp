#include "model/events/secrets.hpp"

#include <signalbox/channel.hpp>

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <array>

namespace signalbox::model {
namespace {

bool is_secret(std::string_view name) {
  constexpr auto signs = std::to_array<std::string_view>(
      {"password", "secret", "jaas", "keystore.key", "key.pem", "user.info", "oauthbearer.config"});
  return std::ranges::any_of(signs, [&](auto sign) { return boost::icontains(name, sign); });
}

void hide(Value& property) {
  Variables* entry = property.if_object();
  const Value* name = entry == nullptr ? nullptr : entry->if_contains("name");
  if (name == nullptr) {
    property = "[hidden]";
  } else if (is_secret(to_text(*name))) {
    (*entry)["value"] = "[hidden]";
  }
}

}  // namespace

bool may_hold_secrets(std::string_view text) {
  return text.find("customProperties") != std::string_view::npos;
}

Variables without_secrets(Variables settings) {
  Value* properties = settings.if_contains("customProperties");
  if (properties == nullptr || properties->is_null()) return settings;
  if (auto* list = properties->if_array()) {
    std::ranges::for_each(*list, hide);
  } else {
    *properties = "[hidden]";
  }
  return settings;
}

std::string channel_text_without_secrets(std::string bytes) {
  const Variables settings = channel_settings({"the channel", bytes});
  const Variables shown = without_secrets(settings);
  return shown == settings ? std::move(bytes) : to_json(shown);
}

}  // namespace signalbox::model
