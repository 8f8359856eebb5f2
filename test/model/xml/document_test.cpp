#include "model/xml/document.hpp"

#include "model/encoding.hpp"

#include <boost/test/unit_test.hpp>

#include <string>
#include <vector>

namespace signalbox::model::xml {
namespace {

using namespace std::string_literals;

Document parsed(std::string_view bytes) {
  Malformed fault;
  auto document = parse(bytes, fault);
  BOOST_REQUIRE_MESSAGE(document, fault.message);
  return document.value_or(Document{});
}

/// `line: message`, or nothing for a sound document.
std::string fault_in(std::string_view bytes) {
  Malformed fault;
  return parse(bytes, fault) ? "" : std::to_string(fault.line) + ": " + fault.message;
}

/// Latin-1 as UTF-16.
std::string widened(std::string_view latin1, bool big_endian) {
  std::string wide;
  for (const char byte : latin1)
    wide += big_endian ? std::string{'\0', byte} : std::string{byte, '\0'};
  return wide;
}

std::string repeated(std::string_view part, std::size_t times) {
  std::string text;
  for (std::size_t count = 0; count < times; ++count) text += part;
  return text;
}

BOOST_AUTO_TEST_CASE(namespaces_go_by_uri_and_end_with_their_element) {
  const Document document = parsed(R"(
    <b:task xmlns:b="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:x="http://activiti.org/bpmn"
            id="a" x:id="b" xml:lang="en">
      <b:extensionElements>
        <x:field xmlns:x="http://operaton.org/schema/1.0/bpmn" name="inner"/>
        <x:field name="outer"/>
        <field xmlns="urn:unknown"><plain xmlns=""/></field>
      </b:extensionElements>
    </b:task>)");
  const Element& task = document.root;
  BOOST_TEST((task.space == Namespace::bpmn));
  BOOST_TEST(task.attribute("id").value_or("") == "a");
  BOOST_TEST(task.vendor_attribute("id").value_or("") == "b");
  BOOST_TEST(task.extension("field", {Namespace::camunda})->line == 5U);
  BOOST_TEST(task.extension("field", {Namespace::flowable})->line == 6U);
  BOOST_TEST(task.extensions("field", {Namespace::camunda, Namespace::flowable}).size() == 2U);
  BOOST_TEST((task.extension("field", {Namespace::other})->children[0].space == Namespace::none));
  BOOST_TEST(task.child("extensionElements")->children_named("field").empty());
  BOOST_TEST(
      (document.declared == std::vector{Namespace::bpmn, Namespace::flowable, Namespace::camunda,
                                        Namespace::other, Namespace::none}));
}

BOOST_AUTO_TEST_CASE(text_joins_references_and_cdata_around_comments) {
  const Element root =
      parsed(
          "<a b='1&#10;&lt;\r\n2'>\n x &amp;amp; &#x20AC;<!-- &no; --><![CDATA[&lt;]]> "
          "<![CDATA[<]]><?pi?>\r\ny </a>")
          .root;
  BOOST_TEST(root.text == "x &amp; €&lt; <\ny");
  BOOST_TEST(root.attribute("b").value_or("") == "1\n< 2");
}

BOOST_AUTO_TEST_CASE(every_way_of_saving_gives_the_same_text_and_lines) {
  const auto file = [](const std::string& encoding, const std::string& letter,
                       const std::string& eol) {
    return "<?xml version='1.0' encoding='" + encoding + "'?>" + eol + "<a>" +
           repeated(letter, 50) + eol + "<b c='" + letter + "'/>" + eol + eol + "</a>";
  };
  for (const std::string& bytes : {
           file("UTF-8", "é", "\n"),
           file("utf-8", "é", "\r\n"),
           file("UTF-8", "é", "\r"),
           file("UTF-16", "é", "\n"),
           "\xEF\xBB\xBF" + file("ISO-8859-1", "é", "\n"),
           file("ISO-8859-1", "\xE9", "\n"),
           file("windows-1252", "\xE9", "\r\n"),
           file("IBM850", "\x82", "\n"),
           "\xFF\xFE" + widened(file("UTF-8", "\xE9", "\r\n"), false),
           "\xFE\xFF" + widened(file("UTF-16", "\xE9", "\n"), true),
           widened(file("UTF-16", "\xE9", "\n"), false),
       }) {
    const Element inner = parsed(bytes).root.children.at(0);
    BOOST_TEST(inner.attribute("c").value_or("") == "é");
    BOOST_TEST(inner.line == 3U);
  }
}

BOOST_AUTO_TEST_CASE(faults_are_named_with_their_line) {
  struct Row {
    std::string bytes, line, words;
  };
  for (const Row& row : std::vector<Row>{
           {"", "1:", "empty"},
           {"{}", "1:", "outside any element"},
           {"<a/>\n<b/>", "2:", "a second, <b>"},
           {"<a/>x", "1:", "outside any element"},
           {"<a>\n<b>\n</a>\n\n", "3:", "mismatch"},
           {"<a>\n<b>", "2:", "end of the text"},
           {"<a>\n<b c='1' d='' c='2'/></a>", "2:", "duplicate \"c\""},
           {"<a b='<'/>", "1:", "&lt;"},
           {"<a>\n\n&nbsp;</a>", "3:", "\"&nbsp;\""},
           {"<a b='x && y'/>", "1:", "\"&&\""},
           {"<a>&#0;</a>", "1:", "\"&#0;\""},
           {"<a>&#xD800;</a>", "1:", "\"&#xD800;\""},
           {"<a>&#;</a>", "1:", "\"&#;\""},
           {"<a><b xmlns:p='u'/>\n<p:c/></a>", "2:", "xmlns:p"},
           {"<a p:b=''/>", "1:", "xmlns:p"},
           {"<a>\ncaf\xE9</a>", "2:", "UTF-8, found the invalid byte 0xE9"},
           {"<a>\n\0</a>"s, "2:", "control character 0x00"},
           {"<?xml version='1.0' encoding='Klingon'?><a/>", "1:", "KLINGON"},
           {"<?xml version='1.0' encoding='US-ASCII'?>\n<a>é</a>", "2:", "US-ASCII"},
           {"<!DOCTYPE a [<!ENTITY e 'x'>]>\n<a>&e;</a>", "2:", "never expanded"},
           {repeated("<a>", 100'000) + repeated("</a>", 100'000), "1:", "256 levels"},
           {std::string(2'000'001, '<'), "0:", "2000000 tags"},
           {std::string(max_file_size + 1, ' '), "0:", "32 MiB"},
       }) {
    const std::string fault = fault_in(row.bytes);
    BOOST_TEST((fault.starts_with(row.line) && fault.find(row.words) != std::string::npos),
               "expected " << row.line << " " << row.words << ", found " << fault);
  }
}

BOOST_AUTO_TEST_CASE(a_doctype_is_passed_over) {
  BOOST_TEST(parsed("<!DOCTYPE a SYSTEM 'absent.dtd' [\n<!ELEMENT a ANY>]>\n<a/>").root.line == 3U);
}

}  // namespace
}  // namespace signalbox::model::xml
