#include "routing/call.hpp"

#include "text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace signalbox::server {
namespace {

/// With no charset: Camunda's JavaScript client parses nothing else.
constexpr const char* json_type = "application/json";

struct Mapping {
  ErrorCode code;
  Status own;
  Status camunda;
  std::string_view exception;  ///< What Camunda calls it.
};

constexpr auto mappings = std::to_array<Mapping>({
    {ErrorCode::not_found, Status::not_found, Status::not_found, "InvalidRequestException"},
    {ErrorCode::no_match, Status::not_found, Status::bad_request, "RestException"},
    {ErrorCode::ambiguous, Status::conflict, Status::bad_request, "RestException"},
    {ErrorCode::duplicate, Status::conflict, Status::bad_request, "RestException"},
    {ErrorCode::invalid_argument, Status::bad_request, Status::bad_request,
     "InvalidRequestException"},
    {ErrorCode::invalid_model, Status::bad_request, Status::bad_request, "ParseException"},
    {ErrorCode::invalid_state, Status::conflict, Status::internal_error, "RestException"},
    {ErrorCode::limit_exceeded, Status::bad_request, Status::bad_request,
     "InvalidRequestException"},
    {ErrorCode::overloaded, Status::unavailable, Status::unavailable, "RestException"},
    {ErrorCode::storage, Status::internal_error, Status::internal_error, "ProcessEngineException"},
});

const Mapping& mapping_of(ErrorCode code) {
  return *std::ranges::find(mappings, code, &Mapping::code);
}

/// The code of a refusal that is the server's own.
std::string_view code_of(Status status) {
  switch (status) {
    case Status::unauthorized: return "unauthorized";
    case Status::forbidden: return "forbidden";
    case Status::internal_error: return "internal";
    case Status::not_found: return to_string(ErrorCode::not_found);
    case Status::unavailable: return to_string(ErrorCode::overloaded);
    case Status::request_timeout:
    case Status::content_too_large:
    case Status::headers_too_large: return to_string(ErrorCode::limit_exceeded);
    default: return to_string(ErrorCode::invalid_argument);
  }
}

struct Failure {
  std::string_view kind{};
  std::string_view message{};
};

void write_own_failure(Output& out, const Failure& it) {
  out("code", it.kind);
  out("message", it.message);
}

void write_camunda_failure(Output& out, const Failure& it) {
  out("type", it.kind);
  out("message", it.message);
  out("code", std::optional<int>{});
}

Shape<Failure> failure_shape(Dialect dialect) {
  if (dialect == Dialect::own) return {"Error", write_own_failure};
  return {"ExceptionDto", write_camunda_failure};
}

/// A name that repeats has a list.
Variables to_fields(const Pairs& pairs) {
  Variables fields;
  for (const auto& [name, text] : pairs) {
    Value& place = fields[name];
    if (place.is_string()) place = boost::json::array(1, place);
    place.is_array() ? place.get_array().push_back(Value(text)) : void(place = text);
  }
  return fields;
}

Variables to_fields(std::string_view body) try {
  if (trimmed(body).empty()) return {};
  Field whole{"body", parse_json(body)};
  if (whole.value.is_null()) return {};
  if (!whole.value.is_object()) whole.refuse("a JSON object");
  return whole.object();
} catch (const Error& fault) {
  refuse_field("body", fault.message());
}

bool is_media_type(std::string_view text) {
  return std::ranges::count(text, '/') == 1 && std::ranges::all_of(text, [](unsigned char next) {
           return std::isalnum(next) != 0 || next == '/' || next == '.' || next == '+' ||
                  next == '-';
         });
}

}  // namespace

Response refusal_response(Dialect dialect, Status status, std::string_view message,
                          std::optional<ErrorCode> code) {
  Failure failure{code ? to_string(*code) : code_of(status), message};
  if (dialect == Dialect::camunda) {
    const ErrorCode fallback =
        status == Status::bad_request ? ErrorCode::invalid_argument : ErrorCode::invalid_state;
    failure.kind = mapping_of(code.value_or(fallback)).exception;
  }
  return {status, json_type, to_json(encode(dialect, failure, failure_shape(dialect)))};
}

Value describe_refusal(Dialect dialect, Variables& components) {
  return describe<Failure>(dialect, components, failure_shape(dialect));
}

Call::Call(const Operation& operation, Request request, std::weak_ptr<Backend> backend,
           std::shared_ptr<Exchange> exchange)
    : dialect_{operation.dialect},
      kind_{operation.kind},
      pattern_{operation.path},
      request_{std::move(request)},
      backend_{std::move(backend)},
      exchange_{std::move(exchange)},
      query_{to_fields(request_.query), strictness()} {}

Call::Call(const Operation& operation, Description& description)
    : dialect_{operation.dialect},
      kind_{operation.kind},
      pattern_{operation.path},
      request_{.method = operation.method},
      description_{&description},
      query_{Input::describing()},
      body_{Input::describing()} {}

Input::Strictness Call::strictness() const {
  using enum Input::Strictness;
  if (kind_ == Operation::Kind::other) return dialect_ == Dialect::own ? strict : lenient;
  return dialect_ == Dialect::own ? strict_filters : filters;
}

std::string_view Call::path_segment(std::string_view name) const {
  const auto found = std::ranges::find_if(pattern_, [name](std::string_view segment) {
    return is_placeholder(segment) && segment.substr(1, segment.size() - 2) == name;
  });
  if (found == pattern_.end() || description_ != nullptr) return {};
  return request_.path.at(found - pattern_.begin());
}

bool Call::is_at(std::string_view segment) const {
  return std::ranges::count(pattern_, segment) > 0;
}

void Call::refuse_path(std::string_view name) const {
  throw Error{ErrorCode::not_found, fmt::format("expected something with the {} {}, found none",
                                                name, excerpt(path_segment(name)))};
}

Input& Call::in() {
  if (request_.method == "GET" || request_.method == "DELETE") return query_;
  if (!body_) body_.emplace(to_fields(request_.body), strictness());
  return *body_;
}

std::vector<Part> Call::files() {
  if (description_ != nullptr) {
    description_->takes_files = true;
    return {};
  }
  std::vector<Part> files;
  Pairs fields;
  for (Part& part : read_multipart(request_.headers.content_type, request_.body)) {
    if (part.filename) {
      files.push_back(std::move(part));
    } else if (is_utf8(part.bytes)) {
      fields.emplace_back(part.name, part.bytes);
    } else {
      refuse_field(excerpt(part.name), "expected UTF-8 or a file name, found neither");
    }
  }
  if (files.empty()) refuse_field("body", "expected a part with a file name, found none");
  // A file that was sent with no name is refused, and not left out.
  body_.emplace(to_fields(fields), Input::Strictness::strict);
  return files;
}

std::string Call::raw_body() {
  if (description_ != nullptr) description_->takes_any_body = true;
  return std::exchange(request_.body, {});
}

bool Call::finish_reading() {
  if (description_ != nullptr) return false;
  if (std::exchange(has_read_, true)) return true;
  query_.finish();
  in().finish();
  return true;
}

void Call::declare(Value schema) {
  declare(Status::ok, json_type, std::move(schema));
}

void Call::declare(Status status, std::string_view media_type, Value schema) {
  if (description_ == nullptr) return;
  Variables response{{"description", "Done"}};
  if (!media_type.empty()) {
    response["content"].emplace_object()[media_type].emplace_object()["schema"] = std::move(schema);
  }
  description_->responses[std::to_string(static_cast<int>(status))] = std::move(response);
}

void Call::reply(const Value& value) {
  finish_reading();
  respond({Status::ok, json_type, to_json(value)});
}

/// Users' files are never shown as pages of this site.
void Call::download(std::string bytes, std::string_view media_type) {
  respond({.content_type =
               is_media_type(media_type) ? std::string{media_type} : "application/octet-stream",
           .body = std::move(bytes),
           .headers = {{"Content-Disposition", "attachment"},
                       {"Content-Security-Policy", "sandbox; default-src 'none'"}}});
}

void Call::respond(Response response) {
  if (const auto exchange = std::exchange(exchange_, nullptr)) {
    exchange->respond(std::move(response));
  }
}

void Call::fail(const std::exception_ptr& thrown) try {
  std::rethrow_exception(thrown);
} catch (const Refusal& refusal) {
  respond(refusal_response(dialect_, refusal.status(), refusal.what()));
} catch (const Error& error) {
  const Mapping& usual = mapping_of(error.code());
  Status status = dialect_ == Dialect::own ? usual.own : usual.camunda;
  for (const auto& [code, chosen] : statuses_) {
    if (code == error.code()) status = chosen;
  }
  respond(refusal_response(dialect_, status, error.message(), error.code()));
} catch (const std::exception& fault) {
  respond(refusal_response(dialect_, Status::internal_error, fault.what()));
}

}  // namespace signalbox::server
