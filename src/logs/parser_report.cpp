#include "logs/parser_report.h"

#include <re2/re2.h>

#include "ir/op.h"

namespace trtmend::logs {

bool opens_parser_report(const std::string& message) {
  static const RE2 kOpening(R"(While parsing node number|In node \S+ (?:with name|\())", RE2::Latin1);
  return RE2::PartialMatch(message, kOpening);
}

bool ParserReport::read(const std::string& message) {
  static const RE2 kIndex(R"((?:While parsing node number|In node) (\d+))", RE2::Latin1);
  static const RE2 kHeading(R"re(node number \d+ \[(\w+)(?: -> "([^"]*)")?)re", RE2::Latin1);
  static const RE2 kDumpedName(R"re(\bname: "([^"]*)" op_type: ")re", RE2::Latin1);
  static const RE2 kDumpedOp(R"re((?:op_type: "|operator: )(\w+))re", RE2::Latin1);
  static const RE2 kDumpedDomain(R"re(\bdomain: "([^"]*)")re", RE2::Latin1);
  static const RE2 kFunction(R"(In function (\w+)|(?:In node \S+|operator:(?: \w+)?) \((\w+)\))", RE2::Latin1);
  static const RE2 kOwnName(R"(with name: (.+?) and operator:|(?:Invalid Node|Exception occurred in) - (\S+))",
                            RE2::Latin1);
  static const RE2 kOtherPart(R"((?:Begin|End) node ---|(?:^| )\[\d+\] \S)", RE2::Latin1);

  bool is_part = RE2::PartialMatch(message, kOtherPart);
  if (int number = 0; RE2::PartialMatch(message, kIndex, &number)) {
    index = number;
    is_part = true;
  }
  is_part |= RE2::PartialMatch(message, kHeading, &op, &output);
  is_part |= RE2::PartialMatch(message, kDumpedOp, &op);
  RE2::PartialMatch(message, kDumpedDomain, &domain);
  if (!name_is_reliable) RE2::PartialMatch(message, kDumpedName, &name);
  std::string either, other;
  if (RE2::PartialMatch(message, kFunction, &either, &other)) {
    function = either + other;
    is_part = true;
  }
  if (RE2::PartialMatch(message, kOwnName, &either, &other)) {
    name = either + other;
    is_part = name_is_reliable = true;
  }
  if (name.empty() && !output.empty()) name = "node_of_" + output;
  return is_part;
}

std::string ParserReport::failing_op() const {
  for (const std::string_view verb : {"import", "check"}) {
    if (function.starts_with(verb) && ir::find_op("", function.substr(verb.size())) != ir::Op::Other)
      return function.substr(verb.size());
  }
  return op;
}

std::string layer_in(const std::string& message) {
  static const RE2 kForms[] = {
      {R"(implementation for node (\{.*\}|.+?)(?:\.\)|\. |\.?$|\)$))", RE2::Latin1},
      {R"((\(Unnamed Layer\* \d+\) \[\w+\]))", RE2::Latin1},
      {R"(\bI[A-Z]\w+Layer ([^\s`]+): )", RE2::Latin1},
      {R"(([^\s(]+) (?:has no runners|requires (?:bool I/O|foreign node)))", RE2::Latin1},
      {R"((?:(?:Error|Miscellaneous) \(|constraints: |self-consistent\. )([^\s(\[]+): )", RE2::Latin1},
      {R"(^(?:\d+: )?([^\s(\[:]*[/_][^\s:]*): )", RE2::Latin1},
  };
  static const RE2 kNoLayer(R"(\.(?:cpp|cc|h)\b|^[A-Z_]+$)", RE2::Latin1);
  for (const RE2& form : kForms) {
    std::string layer;
    if (!RE2::PartialMatch(message, form, &layer) || RE2::PartialMatch(layer, kNoLayer)) continue;
    return layer.substr(0, layer.find("_OutputLayer"));
  }
  return {};
}

std::string missing_op_in(const std::string& message) {
  static const RE2 kMissing(R"((?:registered for op:|find plugin:?|Op type) (\w+))", RE2::Latin1);
  std::string op;
  RE2::PartialMatch(message, kMissing, &op);
  return op;
}

}  // namespace trtmend::logs
