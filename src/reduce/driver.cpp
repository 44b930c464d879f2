#include "reduce/driver.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/points.h"
#include "support/error.h"

namespace trtmend::reduce {
namespace {

/// The nodes that cannot run at some point of the profile. The builder checks those of a branch that is not
/// taken too.
std::set<std::string> broken_nodes(const analysis::Facts& facts) {
  std::set<std::string> labels;
  for (const analysis::Point point : analysis::kPoints) {
    const sym::Assignment sizes = analysis::sizes_at(facts, point);
    for (const analysis::Requirement& each : facts.requirements()) {
      if (analysis::is_broken_at(each, sizes)) labels.insert(each.node->label());
    }
  }
  return labels;
}

size_t fingerprint(const Specimen& specimen) {
  const std::hash<std::string_view> hash;
  return hash(specimen.model->source) ^ hash(fmt::format("{}", specimen.shape_flags));
}

}  // namespace

Driver::Driver(Specimen failing, Bench& bench, const Failure& failure,
               std::function<void(const Specimen&)> on_progress)
    : best_(std::move(failing)),
      bench_(bench),
      failure_(failure),
      on_progress_(std::move(on_progress)),
      tried_{fingerprint(best_)} {}

std::optional<Specimen> Driver::prepare(const Cut& cut, const Labels& broken) {
  try {
    Candidate candidate = apply(cut, *best_.model, *best_.facts);
    analysis::Premises premises = best_.facts->premises();
    premises.profile = std::move(candidate.profile);
    Specimen specimen = bench_.stage(*best_.model, *candidate.graph, std::move(premises));
    const bool shrinks_otherwise = !cut.resized.empty() || cut.replaces_weights || cut.narrows_profile;
    const bool is_smaller = specimen.nodes().size() < best_.nodes().size() + (shrinks_otherwise ? 1 : 0);
    // The model may be wrong to begin with, and that may be the very failure.
    const bool is_valid = std::ranges::includes(broken, broken_nodes(*specimen.facts));
    if (is_smaller && is_valid && tried_.insert(fingerprint(specimen)).second) return specimen;
    Bench::discard(specimen);
  } catch (const Declined&) {
  }
  return std::nullopt;
}

std::optional<size_t> Driver::first_that_fails(std::span<const Cut> cuts) {
  const Labels broken = broken_nodes(*best_.facts);
  for (size_t next = 0; next < cuts.size();) {
    std::vector<Specimen> batch;
    std::vector<size_t> places;
    for (; next < cuts.size() && std::ssize(batch) < jobs(); ++next) {
      throw_if_interrupted();
      auto specimen = prepare(cuts[next], broken);
      if (!specimen) continue;
      batch.push_back(std::move(*specimen));
      places.push_back(next);
    }
    bench_.build(batch);
    const auto failed =
        std::ranges::find_if(batch, [&](const Specimen& each) { return failure_.recurs_in(each.ending); });
    if (failed != batch.end()) std::swap(best_, *failed);
    std::ranges::for_each(batch, Bench::discard);
    if (failed == batch.end()) continue;
    on_progress_(best_);
    return places[failed - batch.begin()];
  }
  return std::nullopt;
}

}  // namespace trtmend::reduce
