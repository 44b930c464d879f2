#include "profile/shape_flags.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace trtmend::profile {
namespace {

using analysis::kMax;
using analysis::kMin;
using analysis::kOpt;
using Shapes = std::map<std::string, std::vector<int64_t>>;

constexpr std::array<std::string_view, 3> kFlagNames{"--minShapes", "--optShapes", "--maxShapes"};

Shapes parse_flag(std::string_view text, std::string_view flag) {
  Shapes shapes;
  for (const std::string_view piece : split(trim(text, " \t\r\n\""), ',')) {
    const std::string_view item = trim(piece);
    const size_t colon = item.rfind(':');
    if (colon == std::string_view::npos) fail("{} wants name:1x3x224x224, not {}", flag, code(item));
    const auto [entry, is_new] = shapes.try_emplace(std::string(trim(item.substr(0, colon), " '\"")));
    if (!is_new) fail("{} names {} twice", flag, code(entry->first));
    const std::string dims = lower_case(trim(item.substr(colon + 1), " '\""));
    for (const std::string_view dim : split(dims == "scalar" ? "" : std::string_view(dims), 'x')) {
      const auto size = parse_integer(trim(dim));
      if (!size) fail("{} has {} where a size of {} should be", flag, code(dim), code(entry->first));
      entry->second.push_back(*size);
    }
  }
  return shapes;
}

const ir::Value& find_input(const ir::Model& model, std::string_view name) {
  std::vector<std::string_view> names;
  for (const ir::Value* input : model.inputs()) {
    if (input->name == name) return *input;
    names.push_back(input->name);
  }
  const auto guess = nearest(name, names);
  fail("the model has no input {}; {}", code(name),
       guess ? fmt::format("did you mean {}?", code(*guess))
             : printable(fmt::format("its inputs are {}", fmt::join(names, ", "))));
}

bool fits(const std::vector<int64_t>& dims, const std::vector<ir::DeclaredDim>& declared) {
  return std::ranges::equal(dims, declared, [](int64_t size, const ir::DeclaredDim& dim) {
    return size >= 0 && dim.size.value_or(size) == size;
  });
}

void check_entry(analysis::Profile::Entry& entry, const ir::Value& input) {
  const auto& shape = input.declared->shape;
  if (shape && !std::ranges::all_of(entry.points, [&](const auto& dims) { return fits(dims, *shape); })) {
    // For a shape tensor, trtexec reads the numbers as its values.
    const std::optional<int64_t> count = shape->empty()       ? 1
                                         : shape->size() == 1 ? shape->front().size
                                                              : std::nullopt;
    entry.holds_values =
        ir::is_integer(input.declared->type) &&
        std::ranges::all_of(entry.points, [&](const auto& values) { return std::ssize(values) == count; });
    if (!entry.holds_values) {
      std::vector<std::string> dims;
      for (const ir::DeclaredDim& dim : *shape)
        dims.push_back(dim.size ? std::to_string(*dim.size) : dim.name.empty() ? "?" : printable(dim.name));
      fail("the shapes given for {} do not fit the model's [{}]", code(input.name), fmt::join(dims, ", "));
    }
  }
  const auto is_at_most = [&](int a, int b) {
    return std::ranges::equal(entry.points[a], entry.points[b], std::less_equal());
  };
  if (!is_at_most(kMin, kOpt) || !is_at_most(kOpt, kMax))
    fail("the shapes of {} must have min <= opt <= max", code(input.name));
}

}  // namespace

analysis::Profile parse_shape_flags(const ShapeFlags& flags, const ir::Model& model) {
  std::array<Shapes, 3> given;
  for (const int point : {kMin, kOpt, kMax}) given[point] = parse_flag(flags[point], kFlagNames[point]);
  // Where trtexec takes a missing point from.
  constexpr int kFallbacks[3][3] = {{kMin, kOpt, kMax}, {kOpt, kMax, kMin}, {kMax, kOpt, kMin}};
  analysis::Profile profile;
  for (const Shapes& shapes : given) {
    for (const auto& [name, dims] : shapes) {
      analysis::Profile::Entry& entry = profile.inputs[name];
      for (const int point : {kMin, kOpt, kMax}) {
        entry.points[point] = given[*std::ranges::find_if(
            kFallbacks[point], [&](int from) { return given[from].contains(name); })][name];
      }
      check_entry(entry, find_input(model, name));
    }
  }
  return profile;
}

}  // namespace trtmend::profile
