#pragma once

// A rule reads facts and the target, and reports problems with ways to mend them. It changes nothing and names
// no release. Each file in rules/ defines one Rule, named like the file.

#include <deque>

#include "analysis/shape_tensors.h"
#include "diag/finding.h"
#include "rewrite/builder.h"
#include "support/text.h"
#include "target/target.h"

namespace trtmend::rules {

using analysis::Fact;
using analysis::Level;
using analysis::to_string;
using ir::Op;
using ir::Type;
using rewrite::Builder;
using rewrite::Val;
using rewrite::Vals;
using sym::Expr;

class Report;

/// Patches of an earlier stage are applied first and alone, because they change what is true of the graph.
/// The last is for what only describes the graph.
enum class Stage { Correct, Restructure, Lower, Describe };

struct Rule {
  std::string_view id;
  /// Markdown for its page: what it finds, why that matters, and what it leaves alone.
  std::string_view doc;
  /// The ops to show `check_node`; all if it is empty.
  std::vector<Op> ops;
  void (*check_node)(ir::Node&, Report&) = nullptr;
  void (*check_model)(Report&) = nullptr;
  Stage stage = Stage::Lower;
};

/// One way to mend a problem. It is not built until someone asks.
struct Mend {
  /// Completes "`trtmend fix` ...".
  std::string summary;
  /// The builder's anchor is the problem's node. It may decline.
  std::function<void(Builder&)> build;
  bool is_general = false;     ///< It is tried on any op, so its reason for declining says little.
  ir::Node* anchor = nullptr;  ///< If it is not the problem's node.
};

/// A rule's complaint about one node, or with none about the whole model. Those of one rule and title make one
/// finding, so a title names no node.
class Problem {
 public:
  const Rule* rule;
  ir::Node* node;
  diag::Finding finding;
  std::vector<Mend> mends;  ///< Best first.
  bool is_mended_in_passing = false;

  Problem& cause(std::string text);
  Problem& note(std::string text);
  Problem& help(std::string text);
  /// The nodes that lead from the cause to the one that TensorRT would blame.
  Problem& path(const std::vector<const ir::Node*>& nodes);
  Problem& mend(std::string summary, std::function<void(Builder&)> build);
  /// A mend of another node, such as the If around this one.
  Problem& mend_at(ir::Node& anchor, std::string summary, std::function<void(Builder&)> build);
  /// Offers the catalogue's forms of the node, or of another.
  Problem& mend_by_forms(ir::Node* anchor = nullptr);
  /// For a risk: `fix` mends it where the model needs other repairs anyway.
  Problem& mend_in_passing();
  /// Says why there is no mend.
  Problem& no_fix(std::string reason);
};

class Report {
 public:
  Report(const analysis::Facts& known, const target::Target& release)
      : facts(known), model(known.model()), target(release) {}

  const analysis::Facts& facts;
  const ir::Model& model;
  const target::Target& target;

  /// The facts of a node's input or output. An omitted one has none: no type, no shape.
  const Fact& in(const ir::Node& node, size_t index) const { return fact(node.input(index)); }
  const Fact& out(const ir::Node& node, size_t index = 0) const { return fact(node.output(index)); }
  const analysis::ShapeTensors& shape_tensors();

  Problem& error(ir::Node* node, const target::Limit& limit, std::string title) {
    return add(diag::Severity::Error, node, limit, std::move(title));
  }
  Problem& wrong_result(ir::Node* node, const target::Limit& limit, std::string title) {
    return add(diag::Severity::WrongResult, node, limit, std::move(title));
  }
  Problem& risk(ir::Node* node, const target::Limit& limit, std::string title) {
    return add(diag::Severity::Risk, node, limit, std::move(title));
  }

  /// Shows the model to every rule but those ignored.
  std::deque<Problem> run(std::span<const std::string> ignored = {});

 private:
  const Fact& fact(const ir::Value* value) const;
  Problem& add(diag::Severity severity, ir::Node* node, const target::Limit& limit, std::string title);

  const Rule* current_ = nullptr;
  std::deque<Problem> problems_;
  std::optional<analysis::ShapeTensors> shape_tensors_;
};

/// In the order of their ids.
std::span<const Rule* const> all_rules();

diag::Place place_of(const ir::Node& node);
/// A node as the user knows it, in backticks.
inline std::string mention(const ir::Node& node) { return code(node.original().label()); }

}  // namespace trtmend::rules
