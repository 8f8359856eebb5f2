#include "client/properties.hpp"

#include "client/client.hpp"

#include <signalbox/error.hpp>

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iomanip>
#include <sstream>

namespace signalbox::kafka {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_among(std::string_view name, Names names) {
  return std::ranges::find(names, name) != names.end();
}

/// Those that mean the same to the Java client and librdkafka, and librdkafka's own for security.
bool is_for_channels(std::string_view name) {
  // clang-format off
  return is_among(name, {
      "allow.auto.create.topics", "batch.size", "bootstrap.servers", "check.crcs", "client.id",
      "client.rack", "compression.type", "connections.max.idle.ms", "fetch.max.bytes",
      "fetch.min.bytes", "isolation.level", "linger.ms", "max.partition.fetch.bytes",
      "metadata.max.age.ms", "reconnect.backoff.max.ms", "reconnect.backoff.ms", "retry.backoff.ms",
      "sasl.kerberos.service.name", "sasl.mechanism", "sasl.password", "sasl.username",
      "security.protocol", "socket.connection.setup.timeout.ms", "ssl.ca.location", "ssl.ca.pem",
      "ssl.certificate.location", "ssl.certificate.pem", "ssl.crl.location", "ssl.key.location",
      "ssl.key.password", "ssl.key.pem"});
  // clang-format on
}

constexpr auto renamed = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"fetch.max.wait.ms", "fetch.wait.max.ms"},
    {"max.request.size", "message.max.bytes"},
    {"request.timeout.ms", "socket.timeout.ms"},
    {"sasl.mechanisms", "sasl.mechanism"},
    {"ssl.keystore.certificate.chain", "ssl.certificate.pem"},
    {"ssl.keystore.key", "ssl.key.pem"},
    {"ssl.truststore.certificates", "ssl.ca.pem"},
});

[[noreturn]] void refuse(std::string_view name, std::string_view why) {
  throw Error{ErrorCode::invalid_argument, fmt::format("property '{}': {}", name, why)};
}

/// `kind` is `ssl.keystore` or `ssl.truststore`.
Owned<PKCS12, PKCS12_free> open_store(const std::string& kind, const std::string& file) {
  const Owned<BIO, BIO_free> input{BIO_new_file(file.c_str(), "rb")};
  Owned<PKCS12, PKCS12_free> store{input ? d2i_PKCS12_bio(input.get(), nullptr) : nullptr};
  ERR_clear_error();
  if (store) return store;
  if (!input) refuse(kind + ".location", "expected a file that can be read, found none");
  refuse(kind + ".location",
         fmt::format("expected PKCS12, or PEM with {}.type=PEM, found another format: convert a "
                     "JKS file with `keytool -importkeystore -deststoretype PKCS12`",
                     kind));
}

/// The certificates of a PKCS #12 file, as PEM. librdkafka reads that format only as a keystore.
std::string certificates_in(const std::string& file, const std::string& password) {
  const auto store = open_store("ssl.truststore", file);
  STACK_OF(X509)* certificates = nullptr;
  const bool opened =
      PKCS12_parse(store.get(), password.c_str(), nullptr, nullptr, &certificates) == 1;
  ERR_clear_error();
  const Owned<BIO, BIO_free> text{BIO_new(BIO_s_mem())};
  for (int at = 0; at < sk_X509_num(certificates); ++at) {
    PEM_write_bio_X509(text.get(), sk_X509_value(certificates, at));
  }
  sk_X509_pop_free(certificates, X509_free);
  if (!opened) refuse("ssl.truststore.password", "expected it to open the truststore");
  char* bytes = nullptr;
  const auto size = BIO_get_mem_data(text.get(), &bytes);
  if (size == 0) refuse("ssl.truststore.location", "expected certificates in it, found none");
  return {bytes, static_cast<std::size_t>(size)};
}

/// The `name=value` options of a JAAS login module.
Properties options_of(std::istream& module) {
  Properties options;
  for (std::string name; std::getline(module >> std::ws, name, '=') && !module.eof();) {
    std::string& value = options[name.substr(0, name.find_first_of(" \t\r\n"))];
    const auto quote = static_cast<char>((module >> std::ws).peek());
    if (quote == '"' || quote == '\'') {
      module >> std::quoted(value, quote);
    } else if (module >> value && value.ends_with(';')) {
      value.pop_back();
    }
  }
  return options;
}

/// Takes each property out of those given, and into the translation.
class Translator {
 public:
  Translator(Properties given, Translation& into) : given_{std::move(given)}, into_{into} {}

  void run(bool trusted) {
    take_login();
    take_truststore();
    take_keystore();
    take_transport();
    take_consuming();
    take_fixed();
    for (const auto& [java, native] : renamed) {
      if (const auto value = take(java)) set(native, *value);
    }
    for (const auto& [name, value] : given_) {
      if (!trusted && !is_for_channels(name)) {
        refuse(name, "expected a property that a channel can set here; see docs/kafka.md");
      }
      set(name, value);
    }
  }

 private:
  std::optional<std::string> take(std::string_view name) {
    const auto found = given_.find(name);
    if (found == given_.end()) return std::nullopt;
    return std::move(given_.extract(found).mapped());
  }

  void set(std::string_view name, const std::string& value) {
    if (const auto fault = fault_of(std::string{name}, value)) refuse(name, *fault);
    into_.native[std::string{name}] = value;
  }

  /// For a property that can have only the values that are in force anyway.
  void allow(std::string_view name, Names endings, std::string_view expected) {
    const auto value = take(name);
    if (value && std::ranges::none_of(endings, [&](auto end) { return value->ends_with(end); })) {
      refuse(name, fmt::format("expected {}", expected));
    }
  }

  void take_login() {
    const auto written = take("sasl.jaas.config");
    if (!written) return;
    std::istringstream module{*written};
    std::string name;
    std::string flag;
    module >> name >> flag;
    if (!name.ends_with(".PlainLoginModule") && !name.ends_with(".ScramLoginModule")) {
      refuse("sasl.jaas.config",
             "expected a PlainLoginModule or ScramLoginModule: for Kerberos or OAuth, give "
             "librdkafka's own sasl.* properties in the host's settings");
    }
    const Properties options = options_of(module);
    if (options.size() != 2 || !options.contains("username") || !options.contains("password")) {
      refuse("sasl.jaas.config", "expected a username and a password, and no other option");
    }
    set("sasl.username", options.at("username"));
    set("sasl.password", options.at("password"));
  }

  /// Java takes PKCS12 files under the type JKS too, so the file decides between those two.
  bool is_pem(std::string_view type_name) {
    const std::string type = take(type_name).value_or("JKS");
    if (!is_among(type, {"PEM", "PKCS12", "pkcs12", "JKS", "jks"})) {
      refuse(type_name, "expected PEM or PKCS12");
    }
    return type == "PEM";
  }

  void take_truststore() {
    const bool pem = is_pem("ssl.truststore.type");
    const auto file = take("ssl.truststore.location");
    if (!file) return;
    into_.native.erase("ssl.ca.location");
    into_.native.erase("ssl.ca.pem");
    if (pem) {
      set("ssl.ca.location", *file);
    } else {
      set("ssl.ca.pem", certificates_in(*file, take("ssl.truststore.password").value_or("")));
    }
  }

  void take_keystore() {
    const bool pem = is_pem("ssl.keystore.type");
    const auto file = take("ssl.keystore.location");
    if (!file) return;
    if (pem) {
      set("ssl.key.location", *file);
      set("ssl.certificate.location", *file);
      return;
    }
    open_store("ssl.keystore", *file);
    set("ssl.keystore.location", *file);
    set("ssl.keystore.password", take("ssl.keystore.password").value_or(""));
  }

  void take_transport() {
    const std::string_view host_check = "ssl.endpoint.identification.algorithm";
    if (const auto how = take(host_check)) set(host_check, how->empty() ? "none" : *how);
    for (const std::string name : {"send.buffer.bytes", "receive.buffer.bytes"}) {
      if (const auto size = take(name)) set("socket." + name, size == "-1" ? "0" : *size);
    }
    allow("client.dns.lookup", {"use_all_dns_ips"}, "use_all_dns_ips");
    allow("ssl.protocol", {"TLS", "TLSv1.2", "TLSv1.3"}, "TLSv1.2 or TLSv1.3");
    if (const auto versions = take("ssl.enabled.protocols")) {
      if (versions->find("TLSv1.2") == std::string::npos) {
        refuse("ssl.enabled.protocols", "expected TLSv1.2 among them: OpenSSL's settings decide");
      }
      into_.warnings.emplace_back(
          "property 'ssl.enabled.protocols': OpenSSL's settings decide the version of TLS");
    }
  }

  void take_consuming() {
    using Start = Translation::Start;
    into_.group = take("group.id").value_or(into_.group);
    if (const auto start = take("auto.offset.reset")) {
      if (!is_among(*start, {"earliest", "latest", "none"})) {
        refuse("auto.offset.reset", "expected earliest, latest or none");
      }
      into_.start = start == "none" ? Start::none : Start::earliest;
      if (start == "latest") into_.start = Start::latest;
    }
    if (const auto most = take("max.poll.records")) {
      const char* end = most->data() + most->size();
      const auto read = std::from_chars(most->data(), end, into_.in_flight);
      if (read.ec != std::errc{} || read.ptr != end || into_.in_flight == 0) {
        refuse("max.poll.records", "expected a number above 0");
      }
    }
    for (const auto* name : {"auto.commit.interval.ms", "enable.auto.commit", "group.instance.id",
                             "group.protocol", "heartbeat.interval.ms", "max.poll.interval.ms",
                             "partition.assignment.strategy", "session.timeout.ms"}) {
      if (!take(name)) continue;
      into_.warnings.push_back(fmt::format(
          "property '{}' has no effect: the store keeps the offsets, and nothing is rebalanced",
          name));
    }
  }

  void take_fixed() {
    for (const std::string part : {"key", "value"}) {
      allow(part + ".deserializer", {".StringDeserializer", ".ByteArrayDeserializer"},
            "Kafka's StringDeserializer or ByteArrayDeserializer: Java classes do not run here");
      allow(part + ".serializer", {".StringSerializer", ".ByteArraySerializer"},
            "Kafka's StringSerializer or ByteArraySerializer: Java classes do not run here");
    }
    allow("acks", {"all", "-1"}, "all, since less could lose an event");
    allow("enable.idempotence", {"true"}, "true, since events keep their order");
    for (const auto* name : {"delivery.timeout.ms", "message.timeout.ms", "metadata.broker.list",
                             "partitioner", "retries", "transactional.id"}) {
      if (take(name)) refuse(name, "expected it to be left out, since Signalbox sets it itself");
    }
  }

  Properties given_;
  Translation& into_;
};

Translation defaults() {
  return {.native = {{"client.id", "signalbox"},
                     {"reconnect.backoff.max.ms", "1000"},
                     {"socket.keepalive.enable", "true"},
                     {"socket.nagle.disable", "true"}}};
}

}  // namespace

Translation translate(const Settings& settings) {
  Translation translation = defaults();
  Translator{settings.properties, translation}.run(true);
  if (!settings.brokers.empty()) translation.native["bootstrap.servers"] = settings.brokers;
  return translation;
}

Translation translate(const Settings& settings, const Properties& custom) {
  Translation translation = translate(settings);
  translation.warnings.clear();
  if (const auto brokers = custom.find("bootstrap.servers");
      brokers != custom.end() && brokers->second != translation.native["bootstrap.servers"]) {
    translation = defaults();
  }
  Translator{custom, translation}.run(false);
  return translation;
}

}  // namespace signalbox::kafka
