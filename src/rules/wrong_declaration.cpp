#include <algorithm>

#include "analysis/points.h"
#include "rules/core/edits.h"
#include "target/interface_limits.h"

namespace trtmend::rules {
namespace {

/// Holds what the file claims against what the analysis knows.
class Claims {
 public:
  explicit Claims(const analysis::Facts& facts)
      : facts_(facts),
        points_{sizes_at(facts, analysis::kMin), sizes_at(facts, analysis::kOpt),
                sizes_at(facts, analysis::kMax)} {
    for (const ir::Value* input : facts.model().inputs()) {
      for (int axis = 0; axis < facts[*input].rank(); ++axis) {
        const Expr size = (*facts[*input].shape)[axis];
        const std::string_view name = (*input->declared->shape)[axis].name;
        if (size.atom() != nullptr && facts.scope().name(size.atom()->symbol) == name)
          named_.emplace(name, size);
      }
    }
  }

  bool has_wrong_shape(const ir::Port& port) const {
    if (port.value == nullptr || port.declared == nullptr || !port.declared->shape) return false;
    const Fact& fact = facts_[*port.value];
    if (!fact.shape || fact.container != ir::Container::Tensor) return false;
    return !std::ranges::equal(*port.declared->shape, *fact.shape,
                               [&](ir::DeclaredDim claim, Expr size) { return !is_wrong(claim, size); });
  }

  bool is_stale(const ir::Port& info) const {
    if (info.value == nullptr || info.declared == nullptr) return false;
    const auto [claimed, type] = std::pair(info.declared->type, facts_[*info.value].type);
    return (claimed != type && claimed != Type::Unknown && type != Type::Unknown) || has_wrong_shape(info);
  }

  /// What is right in it stays.
  ir::Declaration corrected(const ir::Port& port) const {
    const analysis::Shape& shape = *facts_[*port.value].shape;
    ir::Declaration declared = *port.declared;
    const bool has_its_rank = declared.shape->size() == shape.size();
    declared.shape->resize(shape.size());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      ir::DeclaredDim& dim = (*declared.shape)[axis];
      if (has_its_rank && !is_wrong(dim, shape[axis])) continue;
      const auto named =
          std::ranges::find_if(named_, [&](const auto& entry) { return entry.second == shape[axis]; });
      dim = {shape[axis].constant(), named != named_.end() ? named->first : ""};
    }
    return declared;
  }

 private:
  bool is_wrong(ir::DeclaredDim claim, Expr size) const {
    const auto named = named_.find(claim.name);
    if (!claim.size && named == named_.end()) return false;
    const Expr claimed = claim.size ? *claim.size : named->second;
    if (claimed == size) return false;
    if (sym::proves_different(claimed, size)) return true;
    for (const sym::Assignment& point : points_) {
      const auto [a, b] = std::pair(sym::evaluate(claimed, point), sym::evaluate(size, point));
      // Without shapes to try, a fixed size cannot be one that follows the inputs.
      if (!a || !b)
        return (claimed.is_constant() || size.is_constant()) &&
               (claimed - size).tags() == analysis::tag::kInputDim;
      if (a != b) return true;
    }
    return false;
  }

  const analysis::Facts& facts_;
  std::array<sym::Assignment, 3> points_;
  std::map<std::string_view, Expr> named_;
};

std::string describe(const ir::Port& port, const Report& report) {
  std::string dims;
  for (const auto& [size, name] : port.declared->shape.value_or(std::vector<ir::DeclaredDim>{}))
    dims += (dims.empty() ? "" : ", ") + (size           ? std::to_string(*size)
                                          : name.empty() ? "?"
                                                         : std::string(name));
  return fmt::format("{} is declared as {}[{}], but is {}", code(port.value->name), name(port.declared->type),
                     dims, to_string(report.facts[*port.value]));
}

void check_outputs(const Claims& claims, Report& report) {
  for (size_t i = 0; i < report.model.graph.outputs.size(); ++i) {
    const ir::Port& port = report.model.graph.outputs[i];
    if (!claims.has_wrong_shape(port)) continue;
    report.risk(port.value->producer, target::kDeclaredShapesAreIgnored, "an output's declared shape is wrong")
        .cause(describe(port, report))
        .note("TensorRT goes by the graph; code that sizes its buffers from the file does not")
        .mend("declares the shape that it has",
              [i, declared = claims.corrected(port)](Builder& b) {
                b.edit_model(
                    [i, declared](ir::Model& model) { redeclare(model, model.graph.outputs[i], declared); });
              })
        .mend_in_passing();
  }
}

void check_inner_values(const Claims& claims, Report& report) {
  std::vector<ir::Port*> outputs;
  std::vector<const ir::Port*> infos;
  const auto collect_infos = [&](const ir::Graph& graph) {
    for (const ir::Port& info : graph.value_info) {
      if (claims.is_stale(info)) infos.push_back(&info);
    }
  };
  collect_infos(report.model.graph);
  ir::walk(report.model.graph, [&](const ir::Node& node) {
    for (ir::Graph* body : node.bodies()) {
      collect_infos(*body);
      for (ir::Port& port : body->outputs) {
        if (claims.has_wrong_shape(port)) outputs.push_back(&port);
      }
    }
  });
  if (infos.empty() && outputs.empty()) return;
  std::vector<std::pair<ir::Port*, ir::Declaration>> corrections;
  for (ir::Port* port : outputs) corrections.emplace_back(port, claims.corrected(*port));
  std::vector<ir::Value*> forgotten;
  for (const ir::Port* info : infos) forgotten.push_back(info->value);
  std::ranges::sort(forgotten);
  report
      .risk(nullptr, target::kDeclaredShapesAreIgnored,
            "the file declares wrong types or shapes for values inside the graph")
      .cause(describe(infos.empty() ? *outputs.front() : *infos.front(), report))
      .note(fmt::format("TensorRT ignores such declarations, but ONNX Runtime trusts them; there are {}",
                        infos.size() + outputs.size()))
      .mend("drops or corrects them",
            [corrections, forgotten](Builder& b) {
              b.edit_model([corrections, forgotten](ir::Model& model) {
                for (const auto& [port, declared] : corrections) redeclare(model, *port, declared);
                for (ir::Graph* graph : ir::graphs_in(model.graph))
                  std::erase_if(graph->value_info, [&](const ir::Port& info) {
                    return std::ranges::binary_search(forgotten, info.value);
                  });
              });
            })
      .mend_in_passing();
}

void check(Report& report) {
  // Past an impossible shape, it is the analysis that is wrong.
  if (std::ranges::any_of(report.facts.requirements(),
                          [](const auto& each) { return each.always_runs && each.is_refuted(); }))
    return;
  const Claims claims(report.facts);
  check_outputs(claims, report);
  check_inner_values(claims, report);
}

}  // namespace

extern const Rule wrong_declaration{
    .id = "wrong-declaration",
    .doc =
        "The file declares a shape for an output or an inner value that the graph does not give it. That "
        "happens when an input is "
        "made dynamic after export. TensorRT ignores these declarations, so this is a risk; other tools trust "
        "them.\n\n"
        "`fix` corrects them in any model that it changes, and with `--mend wrong-declaration` in any other.",
    .check_model = check,
    .stage = Stage::Describe,
};

}  // namespace trtmend::rules
