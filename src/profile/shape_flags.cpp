#include "profile/shape_flags.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "support/error.h"
#include "support/text.h"
#include "target/profile_limits.h"

namespace trtmend::profile {
namespace {

using analysis::kMax;
using analysis::kMin;
using analysis::kOpt;

/// Where trtexec takes a missing point from.
constexpr analysis::Point kFallbacks[3][3] = {{kMin, kOpt, kMax}, {kOpt, kMax, kMin}, {kMax, kOpt, kMin}};
constexpr std::string_view kWrapping = " \t\r\n'\"";

/// Commas part the items, except in Polygraphy's `name:[1,3]`.
std::vector<std::string_view> items_of(std::string_view text) {
  std::vector<std::string_view> items;
  for (const std::string_view piece : split(text, ',')) {
    const bool is_size = !items.empty() && piece.find(':') == std::string_view::npos;
    if (is_size) items.back() = {items.back().data(), piece.data() + piece.size()};
    if (!is_size) items.push_back(piece);
  }
  return items;
}

bool matches_wildcard(std::string_view pattern, std::string_view name) {
  const size_t star = pattern.find('*');
  return star != std::string_view::npos && name.size() + 1 >= pattern.size() &&
         name.starts_with(pattern.substr(0, star)) && name.ends_with(pattern.substr(star + 1));
}

class Reader {
 public:
  Reader(const ir::Model& model, const target::Target& target, Tool tool)
      : target_(target), given_{.tool = tool} {
    for (const ir::Value* input : model.inputs()) names_.push_back(input->name);
  }

  Given read(const ShapeFlags& flags) && {
    std::array<Shapes, 3> shapes;
    for (const analysis::Point point : analysis::kPoints)
      shapes[point] = by_input(read_flag(flags[point], point));
    const auto given_flags =
        std::ranges::count_if(flags, [](const std::string& text) { return !trim(text).empty(); });
    if (given_flags == 1 || given_flags == 2)
      check_missing_flags(given_flags == 1 && !trim(flags[kOpt]).empty());
    for (const std::string_view name : names_) {
      const auto has_it = [&](analysis::Point point) { return shapes[point].contains(name); };
      if (std::ranges::none_of(analysis::kPoints, has_it)) continue;
      Given::Entry& entry = given_.inputs[std::string(name)];
      for (const analysis::Point point : analysis::kPoints) {
        entry.points[point] = shapes[*std::ranges::find_if(kFallbacks[point], has_it)].find(name)->second;
        if (!has_it(point) && !trim(flags[point]).empty()) entry.lacks = point;
      }
    }
    return std::move(given_);
  }

 private:
  using Shapes = std::map<std::string, Numbers, std::less<>>;

  /// Once, though all three flags have it.
  void fault(bool stops_the_build, std::string_view id, const target::Limit& limit, const std::string& title,
             std::string cause = {}) {
    if (said_.insert(title).second) given_.faults.add(stops_the_build, id, limit, title, std::move(cause));
  }

  void slip(bool is_slip, const std::string& title, const target::Limit& limit = target::kShapeGrammar) {
    if (!is_slip || given_.tool == Tool::Polygraphy) return;
    fault(true, kSyntax, given_.tool == Tool::OnnxRuntime ? target::kProviderGrammar : limit, title);
  }

  void check_missing_flags(bool is_opt_alone) {
    if (given_.tool == Tool::OnnxRuntime) return slip(true, "ONNX Runtime wants all three of min, opt and max");
    slip(!is_opt_alone && target_.has(target::kOptAloneOrAllThree),
         "this release's trtexec wants --optShapes alone, or all three flags", target::kOptAloneOrAllThree);
  }

  Shapes read_flag(std::string_view text, analysis::Point point) {
    const bool is_ort = given_.tool == Tool::OnnxRuntime;
    const std::string flag = fmt::format("--{}Shapes", kPointNames[point]);
    Shapes shapes;
    for (const std::string_view item : items_of(trim(text, " \t\r\n\""))) {
      const size_t colon = item.rfind(':');
      if (colon == std::string_view::npos) fail("{} wants name:1x3x224x224, not {}", flag, code(item));
      const std::string_view name = trim(item.substr(0, colon), kWrapping);
      slip(item.starts_with(' '), "a space after a comma becomes part of the next name");
      slip(!is_ort && std::ranges::count(item, '\'') % 2 != 0, "a quoted name needs both of its quotes");
      slip(is_ort && item.find('\'') != std::string_view::npos, "ONNX Runtime takes no quotes around a name");
      slip(is_ort && name.find(':') != std::string_view::npos,
           fmt::format("ONNX Runtime ends a name at its first colon, so it cannot be given {}", code(name)));
      const Numbers numbers = read_numbers(trim(item.substr(colon + 1), kWrapping), name, flag);
      if (!shapes.insert_or_assign(std::string(name), numbers).second)
        fault(false, kSyntax, target::kShapeGrammar,
              fmt::format("{} is named twice in one flag, and the last counts", code(name)));
    }
    return shapes;
  }

  Numbers read_numbers(std::string_view text, std::string_view name, std::string_view flag) {
    if (text.empty() || lower_case(text) == "scalar") {
      slip(given_.tool == Tool::OnnxRuntime || target_.has(target::kNoScalarShapes),
           fmt::format("the shape of the scalar {} cannot be written here; leave it out", code(name)));
      return {};
    }
    std::string plain(trim(text, "[]()"));
    constexpr std::string_view kTimesSign = "\u00d7";
    for (size_t at = 0; (at = plain.find(kTimesSign, at)) != std::string::npos;)
      plain.replace(at, kTimesSign.size(), "x");
    std::ranges::replace_if(
        plain, [](char c) { return c == 'X' || c == '*' || c == ','; }, 'x');
    slip(plain != text, "sizes must be parted by a small `x`, without brackets");
    Numbers numbers;
    for (const std::string_view piece : split(plain, 'x')) {
      const auto size = parse_integer(trim(piece));
      if (!size) fail("{} has {} where a size of {} should be", flag, code(piece), code(name));
      numbers.push_back(*size);
    }
    return numbers;
  }

  Shapes by_input(const Shapes& written) {
    Shapes shapes;
    std::vector<std::string_view> unnamed;
    for (const std::string_view name : names_) {
      const auto exact = written.find(name);
      exact != written.end() ? void(shapes.insert(*exact)) : unnamed.push_back(name);
    }
    for (const auto& [typed, numbers] : written) {
      if (shapes.contains(typed)) continue;
      const auto matches = [&typed = typed](std::string_view name) { return matches_wildcard(typed, name); };
      if (std::ranges::any_of(names_, matches)) {
        slip(given_.tool == Tool::OnnxRuntime || target_.has(target::kNoWildcards),
             "a name cannot hold a `*` here");
        for (const std::string_view name : unnamed) {
          if (matches(name)) shapes.emplace(name, numbers);
        }
        continue;
      }
      const auto guess = names_.size() == 1 && unnamed.size() == 1 ? unnamed.front() : nearest(typed, unnamed);
      if (guess) shapes.emplace(*guess, numbers);
      // Elsewhere the entry is passed over, and the input that was meant is left without shapes.
      const bool is_refused = given_.tool == Tool::Trtexec && target_.has(target::kInputsMustExist);
      fault(is_refused || guess, kUnknownInput,
            is_refused ? target::kInputsMustExist : target::kOmittedSizesAreOne,
            fmt::format("the model has no input {}", code(typed)),
            guess ? fmt::format("did you mean {}?", code(*guess)) : "its inputs are " + some_names(names_));
    }
    return shapes;
  }

  const target::Target& target_;
  Given given_;
  std::vector<std::string_view> names_;
  std::set<std::string> said_;
};

/// Nothing if the numbers are neither the input's shape nor, as for a shape tensor, its values.
std::optional<analysis::Profile::Entry> describe_input(const Given::Entry& entry, const ir::Value& input) {
  const auto& shape = input.declared->shape;
  const auto is_its_shape = [&](const Numbers& dims) {
    return std::ranges::equal(dims, *shape, [](int64_t size, const ir::DeclaredDim& dim) {
      return size >= 0 && dim.size.value_or(size) == size;
    });
  };
  if (!shape || std::ranges::all_of(entry.points, is_its_shape)) return {{entry.points}};
  const std::optional<int64_t> count = shape->empty()       ? 1
                                       : shape->size() == 1 ? shape->front().size
                                                            : std::nullopt;
  const auto is_its_values = [&](const Numbers& values) { return std::ssize(values) == count; };
  if (ir::is_integer(input.declared->type) && std::ranges::all_of(entry.points, is_its_values))
    return {{entry.points, true}};
  return std::nullopt;
}

}  // namespace

bool is_empty(const ShapeFlags& flags) {
  return std::ranges::all_of(flags, [](const std::string& text) { return trim(text).empty(); });
}

Given read_shapes(const ShapeFlags& flags, const ir::Model& model, const target::Target& target, Tool tool) {
  return is_empty(flags) ? Given{.tool = tool} : Reader(model, target, tool).read(flags);
}

analysis::Profile usable_part(const Given& given, const ir::Model& model) {
  analysis::Profile profile;
  for (const ir::Value* input : model.inputs()) {
    const auto found = given.inputs.find(input->name);
    if (found == given.inputs.end() || !is_ordered(found->second.points)) continue;
    if (auto entry = describe_input(found->second, *input))
      profile.inputs.emplace(input->name, std::move(*entry));
  }
  return profile;
}

analysis::Profile parse_shape_flags(const ShapeFlags& flags, const ir::Model& model) {
  const Given given = read_shapes(flags, model, target::Target::newest());
  for (const diag::Finding& fault : given.faults) {
    if (fault.rule == kUnknownInput) fail("{}; {}", fault.title, fault.cause);
  }
  for (const ir::Value* input : model.inputs()) {
    const auto found = given.inputs.find(input->name);
    if (found == given.inputs.end()) continue;
    if (!describe_input(found->second, *input))
      fail("the shapes given for {} do not fit the model's {}", code(input->name), declared_shape(*input));
    if (!is_ordered(found->second.points))
      fail("the shapes of {} must have min <= opt <= max", code(input->name));
  }
  return usable_part(given, model);
}

bool is_ordered(const std::array<Numbers, 3>& points) {
  return std::ranges::equal(points[kMin], points[kOpt], std::less_equal()) &&
         std::ranges::equal(points[kOpt], points[kMax], std::less_equal());
}

std::string declared_shape(const ir::Value& input) {
  std::vector<std::string> dims;
  for (const ir::DeclaredDim& dim : input.declared->shape.value_or(std::vector<ir::DeclaredDim>()))
    dims.push_back(dim.size ? std::to_string(*dim.size) : dim.name.empty() ? "?" : printable(dim.name));
  return fmt::format("[{}]", fmt::join(dims, ", "));
}

}  // namespace trtmend::profile
