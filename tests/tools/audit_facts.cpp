// Holds the analysis to what a runtime saw.
//
//   audit_facts MODEL             lists the values of which something is claimed
//   audit_facts MODEL SEEN.json   judges the claims by {name: {"type", "shape", "values"}} from one run

#include <nlohmann/json.hpp>

#include <fstream>

#include "analysis/facts.h"
#include "onnx/read.h"
#include "support/error.h"
#include "sym/evaluate.h"

namespace trtmend {
namespace {

using Json = nlohmann::json;

std::vector<const ir::Value*> tensors_of(const ir::Model& model, const analysis::Facts& facts) {
  std::vector<const ir::Value*> values;
  ir::walk(model.graph, [&](const ir::Node& node) {
    for (const ir::Value* output : node.outputs) {
      if (output != nullptr && output->name_is_fixed && facts[*output].container == ir::Container::Tensor)
        values.push_back(output);
    }
  });
  return values;
}

sym::Assignment bind_symbols(const analysis::Facts& facts, const Json& seen) {
  sym::Assignment values(facts.scope().symbol_count());
  for (int symbol = 0; symbol < std::ssize(values); ++symbol) {
    const analysis::SymbolSource& source = facts.source(symbol);
    if (source.value == nullptr || !seen.contains(source.value->name)) continue;
    const Json list =
        seen[std::string(source.value->name)].value(source.is_element ? "values" : "shape", Json::array());
    if (source.index < std::ssize(list)) values[symbol] = list[source.index].get<int64_t>();
  }
  return values;
}

Json audit(const ir::Model& model, const analysis::Facts& facts, const Json& seen) {
  const sym::Assignment symbols = bind_symbols(facts, seen);
  Json lies = Json::array();
  int64_t dims = 0;
  int64_t resolved = 0;
  int64_t elements = 0;
  for (const ir::Value* value : tensors_of(model, facts)) {
    if (!seen.contains(value->name)) continue;
    const Json& truth = seen[std::string(value->name)];
    const analysis::Fact& fact = facts[*value];
    bool is_true = fact.type == ir::Type::Unknown || truth.value("type", fact.type) == fact.type;
    is_true &= !fact.shape || fact.shape->size() == truth["shape"].size();
    for (size_t axis = 0; is_true && axis < truth["shape"].size(); ++axis) {
      const unsigned tags = fact.shape ? (*fact.shape)[axis].tags() : analysis::tag::kUnresolved;
      dims += (tags & analysis::tag::kData) == 0 ? 1 : 0;
      resolved += (tags & (analysis::tag::kData | analysis::tag::kUnresolved)) == 0 ? 1 : 0;
      const auto size = fact.shape ? sym::evaluate((*fact.shape)[axis], symbols) : std::nullopt;
      is_true = !size || *size == truth["shape"][axis];
    }
    for (size_t i = 0; is_true && fact.contents && truth.contains("values") && i < fact.contents->size();
         ++i, ++elements) {
      std::visit(
          [&](auto element) {
            const auto claimed = sym::evaluate(element, symbols);
            is_true = !claimed || truth["values"][i].is_null() || Json(*claimed) == truth["values"][i];
          },
          (*fact.contents)[i]);
    }
    if (!is_true) {
      lies.push_back(fmt::format("{} ({}) is {}, not {} {}", value->name, value->producer->op_type,
                                 truth.dump(), to_string(fact),
                                 fact.contents ? analysis::to_string(*fact.contents) : ""));
    }
  }
  return {{"lies", lies}, {"dims", dims}, {"resolved", resolved}, {"elements", elements}};
}

}  // namespace
}  // namespace trtmend

int main(int argc, char** argv) try {
  using namespace trtmend;
  if (argc < 2) fail("usage: audit_facts MODEL [SEEN.json]");
  const auto model = onnx::read(argv[1]);
  const analysis::Facts facts(*model);
  Json result = Json::object();
  if (argc > 2) {
    result = audit(*model, facts, Json::parse(std::ifstream(argv[2])));
  } else {
    for (const ir::Value* value : tensors_of(*model, facts)) {
      const analysis::Fact& fact = facts[*value];
      result[std::string(value->name)] = {
          {"rank", fact.rank()},
          {"fact", to_string(fact)},
          {"contents", fact.contents ? analysis::to_string(*fact.contents) : ""}};
    }
  }
  fmt::print("{}\n", result.dump(1));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
