#include "logs/weigh.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"
#include "target/op_support.h"

namespace trtmend::logs {
namespace {

using ir::Op;

constexpr size_t kMostCauses = 20;

Op standard_op(const Cause& cause, const std::string& op_type) {
  const bool is_standard = cause.blamed.domain.empty() || cause.blamed.domain == "ai.onnx";
  return is_standard ? ir::find_op("", op_type) : Op::Other;
}

/// What most often stops the parser at an op.
Kind usual_fault(Op op, const Run& run) {
  const auto target = run.target();
  if (op == Op::Other) return Kind::MissingPlugin;
  if (!target::supports(target.value_or(target::Target::newest()), op)) return Kind::UnsupportedOp;
  switch (op) {
    case Op::If: return Kind::IfBranchMismatch;
    case Op::Loop:
    case Op::Scan: return Kind::LoopLimit;
    case Op::Reshape: return Kind::ReshapeVolume;
    case Op::QuantizeLinear:
    case Op::DequantizeLinear: return Kind::Quantization;
    case Op::Cast: return Kind::UnsupportedType;
    case Op::CumSum:
    case Op::Slice:
    case Op::Squeeze:
    case Op::Unsqueeze: return Kind::NeedsConstant;
    case Op::Add:
    case Op::Concat:
    case Op::Div:
    case Op::Expand:
    case Op::MatMul:
    case Op::Mul:
    case Op::Sub:
    case Op::Where: return Kind::ShapeMismatch;
    default: return Kind::UnsupportedAttribute;
  }
}

/// The parser named a node, and its reason was dropped or not pasted.
void guess_from_op(Cause& cause, const Run& run) {
  std::string op_type = cause.blamed.failing_op();
  if (op_type.empty()) {
    // Exporters name a node after its op: `/block/Squeeze_3`.
    const std::string last = cause.blamed.name.substr(cause.blamed.name.rfind('/') + 1);
    op_type = last.substr(0, last.find('_'));
    if (ir::find_op("", op_type) == Op::Other) return;
  }
  cause.kind = usual_fault(standard_op(cause, op_type), run);
  cause.is_guess = true;
  cause.meaning = fmt::format(
      "the parser stopped at a {}, and {}; this is the usual reason", code(op_type),
      cause.weight == Weight::Unknown ? "trtmend does not know this error" : "the log does not say why");
}

void read_in_context(Cause& cause, const std::vector<Cause>& all, const Run& run) {
  const auto any = [&](auto&& test) { return std::ranges::any_of(all, test); };
  const auto says = [&](std::string_view words) {
    return any([&](const Cause& other) { return other.text.find(words) != std::string::npos; });
  };
  if ((cause.weight == Weight::Echo || cause.weight == Weight::Unknown) && cause.kind == Kind::Other)
    guess_from_op(cause, run);
  if (cause.blamed.op.empty()) cause.blamed.op = missing_op_in(cause.text);
  const Op op = standard_op(cause, cause.blamed.failing_op());

  // The parser looks for a plugin whenever it lacks an op, and so calls a standard op a missing plugin.
  if (cause.kind == Kind::MissingPlugin && !cause.rule.empty() && op != Op::Other &&
      !says("deserialize plugin")) {
    cause.kind = Kind::UnsupportedOp;
    cause.meaning = fmt::format("this release does not implement ONNX's {}", code(ir::name(op)));
  }
  const bool is_quantizer = op == Op::QuantizeLinear || op == Op::DequantizeLinear ||
                            cause.node().find("uantizeLinear") != std::string::npos;
  if (is_quantizer && (cause.kind == Kind::UnsupportedType || cause.kind == Kind::UnsupportedAttribute))
    cause.kind = Kind::Quantization;
  if (cause.advice.empty()) cause.advice = info(cause.kind).advice;
}

/// The builder skips a kernel that fails with a warning, and gives up only when none is left.
void promote_reasons(std::vector<Cause>& causes) {
  const auto no_kernel = std::ranges::find_if(causes, [](const Cause& cause) {
    return cause.weight == Weight::Symptom && cause.text.find("any implementation") != std::string::npos;
  });
  if (no_kernel == causes.end()) return;
  for (Cause& cause : causes) {
    const bool is_reason = cause.kind == Kind::OutOfMemory ||
                           (cause.kind == Kind::TypeMismatch && cause.text.find("tactic") != std::string::npos);
    if ((cause.weight != Weight::Hint && !cause.is_warning) || !is_reason) continue;
    cause.is_warning = false;
    cause.weight = Weight::Root;
    cause.layer = no_kernel->layer;
  }
}

enum class Rank { Echo, Hint, Guess, NamesTheOp, Unknown, Symptom, Root };

Rank rank(const Cause& cause) {
  if (cause.is_guess && cause.weight == Weight::Echo) return Rank::Guess;
  // A warning is seen in good runs too, so it counts only where no error says more.
  if (cause.weight == Weight::Hint) return cause.rule.empty() ? Rank::Hint : Rank::NamesTheOp;
  if (cause.is_warning) return Rank::Hint;
  switch (cause.weight) {
    case Weight::Root: return Rank::Root;
    case Weight::Symptom: return Rank::Symptom;
    case Weight::Unknown: return Rank::Unknown;
    default: return Rank::Echo;
  }
}

}  // namespace

std::vector<Cause> weigh(std::vector<Cause> complaints, const Run& run) {
  for (Cause& cause : complaints) read_in_context(cause, complaints, run);
  promote_reasons(complaints);
  std::ranges::stable_sort(complaints, std::greater(), rank);

  std::vector<Cause> causes;
  for (Cause& cause : complaints) {
    const bool adds_nothing = cause.weight == Weight::Echo || cause.weight == Weight::Unknown ||
                              (cause.weight == Weight::Symptom && cause.kind != Kind::BuilderInternal);
    if ((!causes.empty() && adds_nothing) || causes.size() == kMostCauses) continue;
    const auto same = std::ranges::find_if(causes, [&](const Cause& earlier) {
      return earlier.kind == cause.kind &&
             (earlier.node().empty() || cause.node().empty() || earlier.node() == cause.node() ||
              (cause.blamed.index && earlier.blamed.index == cause.blamed.index));
    });
    if (same == causes.end()) {
      causes.push_back(std::move(cause));
    } else if (same->node().empty()) {
      same->layer = cause.layer;
      if (!cause.blamed.name.empty()) same->blamed = cause.blamed;
    }
  }
  return causes;
}

}  // namespace trtmend::logs
