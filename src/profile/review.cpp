// Holds a profile to the inputs' declarations, and then to the graph.

#include "profile/review.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "profile/graph_faults.h"
#include "support/text.h"
#include "target/profile_limits.h"

namespace trtmend::profile {
namespace {

using analysis::kMax;
using analysis::kMin;
using analysis::kOpt;

std::string three_points(const std::array<Numbers, 3>& points) {
  return fmt::format("min {}, opt {}, max {}", fmt::join(points[kMin], "x"), fmt::join(points[kOpt], "x"),
                     fmt::join(points[kMax], "x"));
}

/// One of the sizes that share a name.
struct Namesake {
  const Input* input;
  size_t axis;
  std::array<int64_t, 3> sizes;
  bool is_omitted;
  size_t range;

  std::string describe() const {
    const std::string where = fmt::format("axis {} of {}", axis, code(input->name()));
    return sizes[kMin] == sizes[kMax]
               ? fmt::format("{} is {}", where, sizes[kMin])
               : fmt::format("{} is {} to {} (opt {})", where, sizes[kMin], sizes[kMax], sizes[kOpt]);
  }
};

class Review {
 public:
  Review(const analysis::Facts& facts, const target::Target& target, const Given& given)
      : target_(target), given_(given), inputs_(inputs_of(facts)), faults_(given.faults) {}

  Faults run(ir::Model& model, const analysis::Facts& facts) && {
    if (std::ranges::none_of(inputs_, &Input::needs_profile) && !given_.inputs.empty() &&
        given_.tool == Tool::Trtexec)
      faults_.add(true, kSyntax, target::kStaticTakesNoShapes,
                  "every input is static, so trtexec takes no shapes");
    for (const Input& input : inputs_) take(input);
    for (const std::vector<Namesake>& group : namesakes_) check_name(group);
    report_omitted();
    const bool has_one_reading = std::ranges::none_of(faults_, [](const diag::Finding& fault) {
      return fault.blocks() && (fault.rule == kNamedDimension || fault.rule == kOmittedInput);
    });
    if (has_one_reading) check_graph(model, facts);
    faults_.abridge();
    return std::move(faults_);
  }

 private:
  void take(const Input& input) {
    const auto found = given_.inputs.find(input.name());
    const bool is_omitted = found == given_.inputs.end();
    if (!is_omitted && !fits(input, found->second)) return;
    if (!input.needs_profile()) return;
    Range& range = ranges_.emplace_back(Range{std::string(input.name()), {}, input.is_shape_tensor});
    if (is_omitted) {
      Numbers ones;
      for (const Input::Slot& slot : input.slots) ones.push_back(slot.fixed.value_or(1));
      range.points.fill(ones);
      if (input.value->is_used()) omitted_.push_back(&input);
    } else {
      range.points = found->second.points;
    }
    // The builder drops an input that nothing reads, and its names with it.
    if (!input.value->is_used() && !target_.has(target::kNamesAreAsserted)) return;
    for (size_t axis = 0; axis < input.slots.size(); ++axis) {
      const std::string_view name = input.slots[axis].name;
      if (input.slots[axis].fixed || name.empty()) continue;
      const bool ties_one_axis = parse_integer(name).value_or(0) < 0 && target_.is_in(target::kRenamesMinusOne);
      const auto [group, is_new] =
          group_of_name_.try_emplace({name, ties_one_axis ? axis : 0}, namesakes_.size());
      if (is_new) namesakes_.emplace_back();
      const auto& [min, opt, max] = range.points;
      namesakes_[group->second].push_back(
          {&input, axis, {min[axis], opt[axis], max[axis]}, is_omitted, ranges_.size() - 1});
    }
  }

  bool fits(const Input& input, const Given::Entry& entry) {
    const std::string name = code(input.name());
    const auto misfit = [&](const target::Limit& limit, const std::string& title,
                            std::string_view id = kMisfit) {
      const bool is_read = input.needs_profile();
      faults_.add(is_read, id, is_read ? limit : target::kStaticEntriesAreSkipped, title,
                  fmt::format("the model declares {}; the profile has {}", declared_shape(*input.value),
                              three_points(entry.points)));
      return false;
    };
    for (const Numbers& numbers : entry.points) {
      if (numbers.size() != input.slots.size()) {
        if (!input.is_shape_tensor)
          return misfit(target::kProfileHasRank,
                        fmt::format("{} has rank {}, not {}", name, input.slots.size(), numbers.size()));
        return misfit(target::kProfileGivesValues,
                      fmt::format("{} is a shape tensor, so the profile must give its {}, not its shape", name,
                                  counted(input.slots.size(), "value")),
                      kShapeInput);
      }
      for (size_t axis = 0; axis < numbers.size(); ++axis) {
        const int64_t size = numbers[axis];
        if (const auto fixed = input.slots[axis].fixed; fixed && size != *fixed)
          return misfit(
              target::kProfileFitsInputs,
              fmt::format("axis {} of {} is fixed at {} in the model, not {}", axis, name, *fixed, size));
        if (!input.is_shape_tensor && (size < 0 || size > std::numeric_limits<int32_t>::max()))
          return misfit(target::kProfileHoldsInt32,
                        fmt::format("axis {} of {} cannot have the size {}", axis, name, size));
      }
    }
    if (!is_ordered(entry.points))
      return misfit(target::kProfileIsOrdered,
                    fmt::format("the shapes of {} must have min <= opt <= max", name));
    if (entry.lacks && input.needs_profile() && given_.tool != Tool::Polygraphy) {
      faults_.add(true, kSyntax, target::kShapeGrammar,
                  fmt::format("{} has no {} shape", name, kPointNames[*entry.lacks]),
                  "an input that one of the three lists names must be in each that is given");
    }
    return true;
  }

  /// The builder takes the sizes that all namesakes allow. If that is one size, they all become it; if it is
  /// more, they must agree at opt. Returns the limit that they break, if any.
  const target::Limit* unite(const std::vector<Namesake>& group) {
    sym::Interval common;
    for (const Namesake& each : group) common = intersect(common, {each.sizes[kMin], each.sizes[kMax]});
    if (target_.has(target::kNamesAreAsserted))
      return common.lo > common.hi ? &target::kNamesAreAsserted : nullptr;
    if (common.lo > common.hi) return &target::kNamedRangesOverlap;
    const auto agrees = [&](const Namesake& each) { return each.sizes[kOpt] == group.front().sizes[kOpt]; };
    if (common.lo < common.hi) return std::ranges::all_of(group, agrees) ? nullptr : &target::kNamesAgreeAtOpt;
    for (const Namesake& each : group) {
      for (Numbers& numbers : ranges_[each.range].points) numbers[each.axis] = common.lo;
    }
    return nullptr;
  }

  void check_name(const std::vector<Namesake>& group) {
    const bool names_bind = target_.has(target::kNamesAreAsserted) || target_.has(target::kNamesAgreeAtOpt);
    const auto given = std::ranges::find(group, false, &Namesake::is_omitted);
    if (given == group.end() || !names_bind) return;
    const auto other =
        std::ranges::find_if(group, [&](const Namesake& each) { return each.sizes != given->sizes; });
    if (other == group.end()) return;

    const target::Limit* broken = unite(group);
    const bool stops = broken != nullptr;
    const target::Limit& limit = stops ? *broken : target::kGraphMayFailLater;
    const std::string name = code(given->input->slots[given->axis].name);
    if (!other->is_omitted) {
      faults_.add(stops, kNamedDimension, limit,
                  fmt::format("the sizes named {} disagree{}", name,
                              stops ? "" : ", so only those in both ranges could run"),
                  fmt::format("{}, and {}", given->describe(), other->describe()));
      return;
    }
    std::vector<std::string_view> left_out;
    for (const Namesake& each : group) {
      if (each.is_omitted && std::ranges::count(left_out, each.input->name()) == 0)
        left_out.push_back(each.input->name());
      if (each.is_omitted) explained_.insert(each.input);
    }
    const std::string outcome =
        stops ? "" : fmt::format(", so only {} 1 could ever run", given->axis == 0 ? "batch" : "size");
    faults_.add(stops, kOmittedInput, stops ? limit : target::kOmittedSizesAreOne,
                fmt::format("{} {} left out, which pins {} to 1{}", some_names(left_out),
                            left_out.size() == 1 ? "was" : "were", name, outcome),
                fmt::format("{}, and sizes that share a name must be equal", given->describe()));
  }

  void report_omitted() {
    std::vector<std::string_view> dynamic, shape_tensors;
    for (const Input* input : omitted_) {
      if (!explained_.contains(input))
        (input->is_shape_tensor ? shape_tensors : dynamic).push_back(input->name());
    }
    // Of these programs, only ONNX Runtime refuses to guess.
    const bool stops = given_.tool == Tool::OnnxRuntime && !given_.inputs.empty();
    const target::Limit& limit = stops ? target::kProviderGrammar : target::kOmittedSizesAreOne;
    if (!dynamic.empty()) {
      faults_.add(stops, kOmittedInput, limit, fmt::format("the profile leaves out {}", some_names(dynamic)),
                  stops ? "ONNX Runtime wants every dynamic input or none"
                        : "each dynamic size that is not given is fixed at 1");
    }
    if (!shape_tensors.empty()) {
      faults_.add(
          stops, kShapeInput, limit,
          fmt::format("the profile gives no values for {}", some_names(shape_tensors)),
          "a shape tensor's values set sizes in the graph, and those that are not given are fixed at 1");
    }
  }

  void check_graph(ir::Model& model, const analysis::Facts& facts) {
    if (const Points points = points_of(ranges_, inputs_, facts); !points.disagrees)
      return find_graph_faults(facts, target_, points, faults_);
    // The analysis took sizes with one name to be equal. This profile parts them, so it must look again.
    analysis::Premises premises{.plugins = facts.premises().plugins};
    for (const Range& range : ranges_)
      premises.profile.inputs[range.input] = {range.points, range.holds_values};
    const analysis::Facts parted(model, std::move(premises));
    find_graph_faults(parted, target_, points_of(ranges_, inputs_of(parted), parted), faults_);
  }

  const target::Target& target_;
  const Given& given_;
  const std::vector<Input> inputs_;
  Faults faults_;
  Ranges ranges_;  // As the builder would get them, less those that do not fit.
  std::vector<const Input*> omitted_;
  std::set<const Input*> explained_;
  std::vector<std::vector<Namesake>> namesakes_;
  std::map<std::pair<std::string_view, size_t>, size_t> group_of_name_;
};

}  // namespace

Faults review(ir::Model& model, const analysis::Facts& facts, const target::Target& target,
              const Given& given) {
  return Review(facts, target, given).run(model, facts);
}

}  // namespace trtmend::profile
