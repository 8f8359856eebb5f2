#include "persistence/archive.hpp"

#include <signalbox/error.hpp>

#include <fmt/core.h>
#include <boost/endian/conversion.hpp>

#include <algorithm>

namespace signalbox::persistence {
namespace {

namespace json = boost::json;

/// A thread keeps no more than this from one record to the next.
constexpr std::size_t largest_kept_buffer = std::size_t{4} << 20U;

enum class Tag : std::uint8_t { null, no, yes, int64, uint64, real, string, array, object };

void write_tag(Encoder& out, Tag tag) {
  out.number(static_cast<std::uint64_t>(tag));
}

Tag read_tag(Decoder& in) {
  const std::uint64_t tag = in.number();
  if (tag > static_cast<std::uint64_t>(Tag::object)) Decoder::damaged("a known kind of value");
  return static_cast<Tag>(tag);
}

void write_value(Encoder& out, const Value& value, int depth);

void write_members(Encoder& out, const Variables& object, int depth) {
  out.number(object.size());
  for (const auto& member : object) {
    out.text({member.key().data(), member.key().size()});
    write_value(out, member.value(), depth);
  }
}

void write_value(Encoder& out, const Value& value, int depth) {
  if (value.is_structured() && depth >= max_stored_depth) {
    throw Error{ErrorCode::limit_exceeded,
                fmt::format("expected a value nested at most {} deep, found a deeper one",
                            max_stored_depth)};
  }
  switch (value.kind()) {
    case json::kind::null: write_tag(out, Tag::null); break;
    case json::kind::bool_: write_tag(out, value.get_bool() ? Tag::yes : Tag::no); break;
    case json::kind::int64:
      write_tag(out, Tag::int64);
      out.signed_number(value.get_int64());
      break;
    case json::kind::uint64:
      write_tag(out, Tag::uint64);
      out.number(value.get_uint64());
      break;
    case json::kind::double_:
      write_tag(out, Tag::real);
      out.real(value.get_double());
      break;
    case json::kind::string:
      write_tag(out, Tag::string);
      out.text({value.get_string().data(), value.get_string().size()});
      break;
    case json::kind::array:
      write_tag(out, Tag::array);
      out.number(value.get_array().size());
      for (const Value& item : value.get_array()) write_value(out, item, depth + 1);
      break;
    case json::kind::object:
      write_tag(out, Tag::object);
      write_members(out, value.get_object(), depth + 1);
      break;
  }
}

/// Only the outermost containers are sized ahead in full: if each level trusted its count, a
/// damaged record could claim its own length a thousand times over.
std::size_t to_reserve(std::size_t count, int depth) {
  return depth == 0 ? count : std::min<std::size_t>(count, 64);
}

std::size_t read_count(Decoder& in, int depth) {
  if (depth >= max_stored_depth) Decoder::damaged("a value within the limit of nesting");
  return in.count();
}

template <class Read>
void read_members(Decoder& in, Variables& object, int depth, Read read) {
  std::size_t left = read_count(in, depth);
  object.reserve(to_reserve(left, depth));
  for (; left > 0; --left) {
    const std::string_view name = in.text();
    object.emplace(name, read(in));
  }
}

Value read_value(Decoder& in, Tag tag, int depth) {
  const auto read_inner = [depth](Decoder& inner) {
    return read_value(inner, read_tag(inner), depth + 1);
  };
  switch (tag) {
    case Tag::null: break;
    case Tag::no: return false;
    case Tag::yes: return true;
    case Tag::int64: return in.signed_number();
    case Tag::uint64: return in.number();
    case Tag::real: return in.real();
    case Tag::string: return json::string_view{in.text()};
    case Tag::array: {
      json::array array;
      std::size_t left = read_count(in, depth);
      array.reserve(to_reserve(left, depth));
      for (; left > 0; --left) array.push_back(read_inner(in));
      return array;
    }
    case Tag::object: {
      Variables object;
      read_members(in, object, depth, read_inner);
      return object;
    }
  }
  return nullptr;
}

void skip_value(Decoder& in, Tag tag, int depth) {
  if (tag == Tag::int64 || tag == Tag::uint64) in.number();
  if (tag == Tag::real) in.real();
  if (tag == Tag::string) in.text();
  if (tag < Tag::array) return;
  for (std::size_t left = read_count(in, depth); left > 0; --left) {
    if (tag == Tag::object) in.text();
    skip_value(in, read_tag(in), depth + 1);
  }
}

Encoder& encoder_of_this_thread() {
  thread_local Encoder* current = nullptr;
  struct Owner {
    Owner() { current = &encoder; }
    ~Owner() { current = nullptr; }

    Encoder encoder;
  };
  thread_local Owner owner;
  // A static engine is closed after its thread's variables are destroyed. This one lasts.
  if (current == nullptr) current = new Encoder;
  return *current;
}

}  // namespace

Encoder& Encoder::fresh() {
  Encoder& encoder = encoder_of_this_thread();
  if (encoder.buffer_.size() > largest_kept_buffer) encoder.buffer_ = std::vector<char>{};
  encoder.size_ = 0;
  return encoder;
}

void Encoder::grow(std::size_t wanted) {
  buffer_.resize(std::max({size_ + wanted, 2 * buffer_.size(), std::size_t{1024}}));
}

void Encoder::real(double value) {
  const auto bits = boost::endian::native_to_little(std::bit_cast<std::uint64_t>(value));
  std::memcpy(room(sizeof bits), &bits, sizeof bits);
  size_ += sizeof bits;
}

double Decoder::real() {
  std::uint64_t bits = 0;
  if (rest_.size() < sizeof bits) damaged("eight bytes of a number");
  std::memcpy(&bits, take(sizeof bits).data(), sizeof bits);
  return std::bit_cast<double>(boost::endian::little_to_native(bits));
}

std::uint64_t Decoder::long_number() {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
    const std::uint64_t byte = static_cast<std::uint8_t>(take(1).front());
    value |= (byte & 0x7FU) << shift;
    if (byte < 0x80U) return value;
  }
  damaged("a whole number");
}

void Decoder::expect_end() const {
  if (!at_end()) damaged("the end of the record");
}

void Decoder::damaged(std::string_view expected) {
  throw Error{ErrorCode::storage,
              fmt::format("expected {}, found other bytes: a record is damaged", expected)};
}

void save_value(Encoder& out, const Value& value) {
  write_value(out, value, 0);
}

void save_variables(Encoder& out, const Variables& variables) {
  write_members(out, variables, 0);
}

Value load_value(Decoder& in) {
  return read_value(in, read_tag(in), 0);
}

Value skim_value(Decoder& in) {
  const Tag tag = read_tag(in);
  if (tag < Tag::array) return read_value(in, tag, 0);
  skip_value(in, tag, 0);
  return tag == Tag::array ? Value(json::array_kind) : Value(json::object_kind);
}

void load_variables(Decoder& in, Variables& variables, Value (*read)(Decoder&)) {
  variables.clear();
  read_members(in, variables, 0, read);
}

}  // namespace signalbox::persistence
