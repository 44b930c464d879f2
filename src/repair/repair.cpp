#include "repair/repair.h"

#include <algorithm>

#include "repair/choice.h"
#include "repair/fold.h"
#include "runner/ort.h"

namespace trtmend::repair {
namespace {

using diag::Remedy;
using rules::Problem;
using Status = Remedy::Status;

constexpr int kMostRounds = 64;
/// Lowerings of lowerings. More than this means that forms are undoing each other.
constexpr int kMostGenerations = 12;
constexpr int kMostAttempts = 12;
constexpr std::string_view kValidityRule = "op-not-in-opset";
constexpr std::string_view kMeetsAnotherLimit = "its other form meets another limit";

/// A mend of one of the file's nodes. Their ids are the same each time that the file is read.
using Step = std::pair<int, std::string>;
/// Steps that led nowhere, and what to tell the user instead.
using DeadEnds = std::map<Step, Remedy>;

int original_id(const ir::Node* node) { return node != nullptr ? node->original().id : -1; }
int original_id(const Problem& problem) { return original_id(problem.node); }

/// Where a node came from.
struct Lineage {
  const Step* maker = nullptr;  ///< Null for a node of the file, and for a plain copy of one.
  int generation = 0;
};

/// What an attempt has done about one of the file's nodes, and about those made in its place.
struct History {
  using Applied = std::pair<const rules::Rule*, Remedy>;
  std::set<std::string> titles_seen;
  std::vector<Applied> applied;
  /// By node, title and mend: the round in which that was first tried.
  std::map<std::tuple<const ir::Node*, std::string, std::string>, int> tried;
  Lineage latest;  ///< That of the nodes last made for it.
};

/// Sorts without moving a problem, which is large.
std::vector<Problem*> by_stage(std::deque<Problem>& problems) {
  std::vector<Problem*> sorted;
  for (Problem& problem : problems) sorted.push_back(&problem);
  std::ranges::stable_sort(sorted, {}, [](const Problem* problem) { return problem->rule->stage; });
  return sorted;
}

/// One run of the loop, from the model as it was read.
class Attempt {
 public:
  Attempt(std::unique_ptr<ir::Model> model, const Options& options, DeadEnds& dead_ends)
      : model_(std::move(model)), options_(options), dead_ends_(dead_ends), rewriter_(*model_) {}

  /// Returns false if it found new dead ends, and the model is not to be used.
  bool run(int rounds) {
    try {
      while (round(rounds-- > 0)) changed_ = true;
    } catch (const runner::RunFailed& error) {
      for (const Step& step : folding_steps_)
        dead_ends_[step] = {Status::Unavailable,
                            fmt::format("a constant could not be computed: {}", error.what())};
      return false;
    }
    bool is_sound = true;
    for (const auto& [problem, remedy] : standing_) {
      const bool is_invalid = problem.rule->id == kValidityRule;
      if (!problem.finding.blocks() || !(is_invalid || is_of_our_making(problem))) continue;
      is_sound &= !regret(problem, remedy) && !is_invalid;
    }
    return is_sound;
  }

  Repaired finish() {
    std::set<std::pair<std::string_view, int>> still_there;
    for (const auto& [problem, remedy] : standing_) still_there.emplace(problem.rule->id, original_id(problem));
    Grouping grouping;
    for (const Problem& problem : seen_) {
      if (still_there.contains({problem.rule->id, original_id(problem)})) continue;
      grouping.add(problem, Status::Applied, [&] { return account_of(problem); });
    }
    for (const auto& [problem, remedy] : standing_)
      grouping.add(problem, remedy.status, [&remedy = remedy] { return remedy; });
    return {std::move(model_), std::move(facts_), grouping.finish(), changed_, liberties_};
  }

 private:
  bool is_of_our_making(const Problem& problem) { return lineage_[problem.node].maker != nullptr; }

  bool is_to_be_mended(const Problem& problem) const {
    if (problem.finding.blocks() || std::ranges::count(options_.mended_risks, problem.rule->id) != 0)
      return true;
    // One that restructures the graph may be what lets a blocker be mended.
    return problem.is_mended_in_passing &&
           (changed_ || (is_blocked_ && problem.rule->stage != rules::Stage::Describe));
  }

  /// Returns whether it changed anything.
  bool round(bool may_patch) {
    facts_.reset();
    facts_ = std::make_unique<analysis::Facts>(*model_, options_.premises);
    analysis::Facts& facts = *facts_;
    std::deque<Problem> problems = rules::Report(facts, options_.target).run(options_.ignored_rules);
    is_blocked_ = std::ranges::any_of(problems, &diag::Finding::blocks, &Problem::finding);
    standing_.clear();
    folding_steps_.clear();
    std::vector<Step> editing_steps;
    std::optional<rules::Stage> stage;
    for (Problem* each : by_stage(problems)) {
      Problem& problem = *each;
      remember(problem);
      if (stage && problem.rule->stage != *stage) continue;
      if (may_patch && problem.finding.blocks() && problem.node != nullptr &&
          rewriter_.was_dead(*problem.node)) {
        rewriter_.drop_dead_nodes();
        stage = problem.rule->stage;
        break;
      }
      Choice choice = choose(problem, *model_, facts, options_.allowed,
                             [&](const rules::Mend& mend) { return veto(problem, mend); });
      if (!choice.patch || !may_patch || !is_to_be_mended(problem)) {
        standing_.emplace_back(std::move(problem), std::move(choice.remedy));
        continue;
      }
      stage = problem.rule->stage;
      const Step step{original_id(choice.patch->anchor), choice.remedy.summary};
      if (!choice.patch->folds.empty()) folding_steps_.push_back(step);
      if (!choice.patch->model_edits.empty()) editing_steps.push_back(step);
      queue(problem, std::move(choice));
    }
    if (!stage) return false;
    ++round_;
    const int opset = model_->opset;
    const std::vector<ir::Value*> folds = rewriter_.commit();
    if (model_->opset != opset) opset_steps_ = std::move(editing_steps);
    if (!folds.empty()) rewriter_.fold(folds, evaluate_constants(*model_, folds, options_.python));
    return true;
  }

  void remember(const Problem& problem) {
    if (!is_to_be_mended(problem) || is_of_our_making(problem) || problem.rule->id == kValidityRule) return;
    if (!history_[original_id(problem)].titles_seen.insert(problem.finding.title).second) return;
    seen_.push_back({problem.rule, problem.node, problem.finding});
  }

  std::optional<Remedy> veto(const Problem& problem, const rules::Mend& mend) {
    if (const auto found = dead_ends_.find({original_id(anchor_of(mend, problem)), mend.summary});
        found != dead_ends_.end())
      return found->second;
    const auto& tried = history_[original_id(problem)].tried;
    const auto earlier = tried.find({problem.node, problem.finding.title, mend.summary});
    const bool repeats = earlier != tried.end() && earlier->second < round_;
    if (repeats || lineage_[problem.node].generation > kMostGenerations)
      return Remedy{Status::Unavailable, "its other forms have the same fault"};
    return std::nullopt;
  }

  void queue(const Problem& problem, Choice choice) {
    const ir::Graph made{.nodes = choice.patch->nodes};
    const ir::Node* anchor = choice.patch->anchor;
    if (!rewriter_.add(std::move(*choice.patch))) return;
    const Step& step = steps_.emplace_back(original_id(anchor), choice.remedy.summary);
    const int generation = lineage_[anchor].generation + 1;
    ir::walk(made, [&](const ir::Node& node) {
      const int original = node.original().id;
      if (original == step.first) {
        lineage_[&node] = {&step, generation};
      } else {  // A copy from a body is as much ours as what it copies, and nesting is no going round.
        lineage_[&node] = history_[original].latest;
      }
    });
    if (!made.nodes.empty()) history_[step.first].latest = {&step, generation};
    liberties_.add(choice.remedy.safety);
    History& history = history_[original_id(problem)];
    history.tried.try_emplace({problem.node, problem.finding.title, choice.remedy.summary}, round_);
    history.applied.emplace_back(problem.rule, std::move(choice.remedy));
  }

  /// Marks the step that led to a problem that cannot be mended. Returns whether there is one. It is the latest
  /// step, so that the next attempt tries that node's other forms before it gives up what came earlier.
  bool regret(const Problem& problem, Remedy remedy) {
    const Step* maker = lineage_[problem.node].maker;
    const std::vector<Step> steps = maker != nullptr ? std::vector{*maker} : opset_steps_;
    const bool is_explained = remedy.summary.starts_with(kMeetsAnotherLimit);
    if (remedy.status == Status::NeedsAllow) {
      if (!steps.empty()) remedy.summary = fmt::format("{}, and {}", steps.front().second, remedy.summary);
    } else if (!is_explained) {
      remedy = {Status::Unavailable, fmt::format("{}: {}", kMeetsAnotherLimit, problem.finding.title)};
    }
    for (const Step& step : steps) dead_ends_.try_emplace(step, remedy);
    return !steps.empty();
  }

  /// What was done about a problem, with the liberties and notes of every later step on the same node.
  Remedy account_of(const Problem& problem) {
    const auto& applied = history_[original_id(problem)].applied;
    const auto own = std::ranges::find(applied, problem.rule, &History::Applied::first);
    Remedy account{Status::Applied,
                   own != applied.end() ? own->second.summary : "removes it along with what it served"};
    for (const auto& [rule, remedy] : applied) {
      account.safety.add(remedy.safety);
      for (const std::string& note : remedy.notes) {
        if (std::ranges::count(account.notes, note) == 0) account.notes.push_back(note);
      }
    }
    return account;
  }

  std::unique_ptr<ir::Model> model_;
  const Options& options_;
  DeadEnds& dead_ends_;
  rewrite::Rewriter rewriter_;
  std::unique_ptr<analysis::Facts> facts_;  // Of the latest round.
  int round_ = 0;
  bool changed_ = false;
  bool is_blocked_ = false;
  ir::Safety liberties_;
  std::deque<Problem> seen_;  // Every blocker of the file's own nodes, from any round.
  std::vector<std::pair<Problem, Remedy>> standing_;
  std::unordered_map<int, History> history_;  // By original node.
  std::deque<Step> steps_;
  std::unordered_map<const ir::Node*, Lineage> lineage_;
  std::vector<Step> folding_steps_, opset_steps_;  // Of the latest round that had any.
};

}  // namespace

Repaired repair(const std::function<std::unique_ptr<ir::Model>()>& load, const Options& options) {
  DeadEnds dead_ends;
  for (int attempts = 1;; ++attempts) {
    Attempt attempt(load(), options, dead_ends);
    // Rather no change than an unsound one.
    if (attempt.run(attempts <= kMostAttempts ? kMostRounds : 0)) return attempt.finish();
  }
}

}  // namespace trtmend::repair
