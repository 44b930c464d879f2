#include "forms/bounding/bounding.h"

#include <algorithm>

#include "analysis/data_sizes.h"
#include "forms/bounding/step.h"
#include "forms/core/formulas.h"
#include "ir/added_outputs.h"
#include "support/text.h"
#include "sym/evaluate.h"

namespace trtmend::forms {
namespace {

class Region {
 public:
  Region(Builder& b, std::vector<ir::Node*> nodes)
      : b_(b), graph_(*b.anchor().graph), nodes_(std::move(nodes)) {
    members_.insert(nodes_.begin(), nodes_.end());
  }

  void pad(Ends ends) {
    if (ends == Ends::None) demand_closed_and_light();
    ir::Node& anchor = b_.anchor();
    Padder padder(b_, settle_sizes_from_outside());
    for (const ir::Node* node : nodes_) padder.run(*node);
    if (!padder.has_padded) decline("no size in it depends on data");
    b_.focus(anchor);
    std::vector<std::string> counts;
    for (ir::Node* node : nodes_) {
      // One that was of no use even in the file is kept unless it is edited, and would keep the others.
      b_.edit(*node, [](ir::Node&) {});
      for (ir::Value* output : node->outputs) {
        if (output == nullptr || !escapes(*output)) continue;
        const Padded result = padder[output];
        const bool stays_padded = result.is_padded() && ends == Ends::Padded && graph_.owner == nullptr;
        if (stays_padded) give_counts(*output, result, counts);
        b_.replace(output,
                   stays_padded ? result.masked(axes_between(0, result.rank()), 0.0).data() : result.cut());
      }
    }
    if (ends != Ends::None) b_.note("the work is now that of the largest size that the data could give");
    if (!counts.empty())
      b_.note(
          fmt::format("outputs are padded with zeros, so the caller must take {}", fmt::join(counts, ", ")));
  }

 private:
  bool contains(const ir::Node* node) const {
    while (node != nullptr && node->graph != &graph_) node = node->graph->owner;
    return members_.contains(node);
  }

  bool escapes(const ir::Value& value) const {
    return value.is_output || std::ranges::any_of(value.uses, [&](ir::Use use) { return !contains(use.node); });
  }

  void demand_closed_and_light() const {
    using enum Op;
    constexpr Op kHeavy[] = {
        MatMul, Gemm, Einsum, Conv, ConvTranspose, LSTM, GRU, RNN, RoiAlign, NonMaxSuppression, If, Loop};
    for (const ir::Node* node : nodes_) {
      if (std::ranges::count(kHeavy, node->op) != 0 || ir::is_random(node->op))
        decline("much of the work would be on padding");
      for (ir::Value* output : node->outputs) {
        if (output != nullptr && b_(output).fact().shape_depends_on_data() && escapes(*output))
          decline("the size of {} depends on data", code(output->name));
      }
    }
  }

  /// Tensors from outside keep their sizes. Those are read here, since a body may not compute them from data.
  std::set<int> settle_sizes_from_outside() {
    std::set<int> settled;
    ir::Node& reader = b_.model().new_node(Op::Identity);
    reader.derived_from = &b_.anchor().original();
    b_.focus(reader);
    for (const ir::Node* node : nodes_) {
      for (ir::Value* value : ir::values_read(*node)) {
        const analysis::Fact& fact = b_(value).fact();
        if (contains(value->producer) || !fact.shape || fact.container != ir::Container::Tensor) continue;
        for (const Expr size : *fact.shape) {
          if ((size.tags() & (analysis::tag::kData | analysis::tag::kIteration)) == 0) continue;
          reader.inputs = {value};
          b_.emit(Shape{size});
          settled.merge(sym::symbols_of(size));
        }
      }
    }
    return settled;
  }

  void give_counts(ir::Value& output, const Padded& result, std::vector<std::string>& told) {
    b_.needs(ir::Liberty::Interface);
    std::vector<std::string> index;
    for (int axis = 0; axis < result.rank(); ++axis) {
      const std::string name = ir::count_output(output.name, axis);
      index.push_back(result.varies(axis) ? ":" + name : ":");
      if (!result.varies(axis)) continue;
      const Val count =
          b_.cast(b_.emit(Shape{sym::min(result.size(axis), result.data().dim(axis))}), Type::Int32);
      b_.edit_model([name, value = b_.op(Op::Identity, {count}).value()](ir::Model& model) {
        ir::add_output(model, *value, name, Type::Int32);
      });
    }
    while (index.back() == ":") index.pop_back();
    told.push_back(code(fmt::format("{}[{}]", output.name, fmt::join(index, ", "))));
    b_.edit_model([&output, declared = result.data().fact().declaration()](ir::Model& model) {
      output.declared = &model.keep(declared);
      for (ir::Port& port : model.graph.outputs) {
        if (port.value == &output) port = {&output, output.declared};
      }
    });
  }

  Builder& b_;
  const ir::Graph& graph_;
  std::vector<ir::Node*> nodes_;
  std::set<const ir::Node*> members_;
};

}  // namespace

void pad_region(Builder& b, Ends ends) {
  Region(b, analysis::DataSizes(b.facts()).region_of(b.anchor())).pad(ends);
}

void pad_bodies(Builder& b) {
  std::vector<ir::Node*> nodes{&b.anchor()};
  for (const ir::Value* output : b.anchor().outputs) {
    if (output != nullptr && output->uses.size() == 1 && output->uses[0].node->op == Op::ConcatFromSequence &&
        output->uses[0].node->graph == b.anchor().graph)
      nodes.push_back(output->uses[0].node);
  }
  Region(b, std::move(nodes)).pad(Ends::Cut);
}

}  // namespace trtmend::forms
