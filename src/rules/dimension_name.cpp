#include <algorithm>

#include "analysis/points.h"
#include "rules/core/edits.h"
#include "target/profile_limits.h"

namespace trtmend::rules {
namespace {

struct Dim {
  ir::Value* input;
  int axis;
  Expr size;
};

std::string describe(const Dim& dim, std::optional<int64_t> size) {
  return fmt::format("axis {} of {}{}", dim.axis, code(dim.input->name),
                     size ? fmt::format(" is {}", *size) : "");
}

void drop_names(Builder& b, const std::vector<Dim>& dims) {
  b.edit_model([dims](ir::Model& model) {
    for (const Dim& dim : dims) {
      ir::Declaration declared = *dim.input->declared;
      (*declared.shape)[dim.axis].name = {};
      redeclare(model, *std::ranges::find(model.graph.inputs, dim.input, &ir::Port::value),
                std::move(declared));
    }
  });
}

/// The analysis has one symbol for a name, unless the name only means "any size" or the profile belies it.
void check_namesakes(std::vector<Dim> dims, const target::Limit& limit, Report& report) {
  const Dim first = dims.front();
  std::erase_if(dims, [&](const Dim& dim) { return dim.size == first.size; });
  if (dims.empty()) return;
  const sym::Assignment optimum = sizes_at(report.facts, analysis::kOpt);
  // Where the graph needs them equal too, it is the profile that is wrong.
  const auto is_broken = [&](const analysis::Requirement& each) {
    return each.always_runs && is_broken_at(each, optimum);
  };
  if (std::ranges::any_of(report.facts.requirements(), is_broken)) return;
  const auto size_of = [&](const Dim& dim) { return sym::evaluate(dim.size, optimum); };
  const auto clash = std::ranges::find_if(
      dims, [&](const Dim& dim) { return size_of(first) && size_of(dim) && size_of(first) != size_of(dim); });
  const std::string name = code((*first.input->declared->shape)[first.axis].name);
  Problem& problem =
      clash != dims.end()
          ? report.error(nullptr, limit, fmt::format("sizes that differ share the name {}", name))
                .cause(fmt::format("{}, but {}", describe(first, size_of(first)),
                                   describe(*clash, size_of(*clash))))
          : report.risk(nullptr, limit, fmt::format("sizes that need not be equal share the name {}", name))
                .cause(fmt::format("the engine will run only where {} equals {}", describe(first, {}),
                                   describe(dims.front(), {})));
  problem.help("give each size a name of its own, or give them equal shapes if they are meant to be equal")
      .mend("takes the name off the others", [dims](Builder& b) { drop_names(b, dims); })
      .mend_in_passing();
}

void check(Report& report) {
  const target::Limit& limit =
      report.target.has(target::kNamesAreAsserted) ? target::kNamesAreAsserted : target::kNamesAgreeAtOpt;
  if (!report.target.has(limit)) return;
  std::map<std::pair<std::string_view, int>, std::vector<Dim>> by_name;
  for (ir::Value* input : report.model.inputs()) {
    const Fact& fact = report.facts[*input];
    for (int axis = 0; axis < fact.rank() && fact.container == ir::Container::Tensor; ++axis) {
      const auto [size, name] = (*input->declared->shape)[axis];
      if (size || name.empty()) continue;
      const bool goes_by_axis =
          report.target.is_in(target::kRenamesMinusOne) && parse_integer(name).value_or(0) < 0;
      by_name[{goes_by_axis ? "" : name, goes_by_axis ? axis : 0}].push_back(
          {input, axis, (*fact.shape)[axis]});
    }
  }
  for (const auto& [name, dims] : by_name) check_namesakes(dims, limit, report);
}

}  // namespace

extern const Rule dimension_name{
    .id = "dimension-name",
    .doc =
        "TensorRT holds input sizes of one name to be equal, and any text is a name: `?` and `-1` too, which "
        "exporters write for "
        "\"any size\". An image declared as `[?, 3, ?, ?]` must then be square, and as large as its batch.\n\n"
        "It is an error where the profile's optimum gives such sizes different values, and otherwise a risk.",
    .check_model = check,
    .stage = Stage::Describe,
};

}  // namespace trtmend::rules
