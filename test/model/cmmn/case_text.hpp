#pragma once

#include <string>

/// A file with the case `claim`, whose plan model holds `contents`, from line 3 on.
inline std::string case_text(const std::string& contents, const std::string& vendor = "") {
  return R"(<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL" )" + vendor +
         ">\n<case id=\"claim\"><casePlanModel id=\"plan\">\n" + contents +
         "</casePlanModel></case></definitions>";
}

inline const std::string flowable = R"(xmlns:flowable="http://flowable.org/cmmn")";
inline const std::string camunda = R"(xmlns:camunda="http://camunda.org/schema/1.0/cmmn")";

/// The plan item `<id>Item` for the definition `id`.
inline std::string plan_item(const std::string& id, const std::string& contents = "") {
  return "<planItem id='" + id + "Item' definitionRef='" + id + "'>" + contents + "</planItem>";
}

/// A human task and its plan item.
inline std::string task(const std::string& id, const std::string& item_contents = "") {
  return plan_item(id, item_contents) + "<humanTask id='" + id + "'/>";
}

inline std::string on(const std::string& source, const std::string& event = "complete") {
  return "<planItemOnPart sourceRef='" + source + "Item'><standardEvent>" + event +
         "</standardEvent></planItemOnPart>";
}

/// A human task with an entry criterion made of `parts`.
inline std::string task_after(const std::string& id, const std::string& parts) {
  return task(id, "<entryCriterion sentryRef='" + id + "Entry'/>") + "<sentry id='" + id +
         "Entry'>" + parts + "</sentry>";
}
