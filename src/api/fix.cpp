#include "api/fix.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "api/verify.h"
#include "onnx/output.h"
#include "onnx/read.h"
#include "profile/complete.h"
#include "profile/spelling.h"
#include "support/text.h"
#include "target/trtexec_flag.h"

namespace trtmend::api {

using Proof = trtmend::verify::Proof;

namespace {

/// Where trtexec has the flag, a weakly typed network with int8 Q/DQ does not build without it.
bool needs_int8_flag(const ir::Model& model, const target::Target& target) {
  bool is_quantized = false;
  ir::walk(model.graph, [&](const ir::Node& node) { is_quantized |= node.op == ir::Op::DequantizeLinear; });
  return is_quantized && !target.release().is_rtx() && target.is_in(target::trtexec_flag("--int8").releases);
}

}  // namespace

bool FixResult::blocks() const { return std::ranges::any_of(findings, &diag::Finding::blocks); }

repair::Options fix_options(const FixRequest& request, const ir::Model& model) {
  repair::Options options = repair_options(request, model);
  for (const std::string& names : request.allow) options.allowed.add(ir::parse_safety(names));
  for (const std::string& list : request.mend) {
    for (const std::string_view id : split(list, ',')) options.mended_risks.push_back(known_rule(id));
  }
  return options;
}

fs::path output_path(const FixRequest& request) {
  return request.output.empty() ? fs::path(request.model).replace_extension(".trt.onnx") : request.output;
}

FixResult fix(const FixRequest& request) {
  auto first = onnx::read(request.model);
  const repair::Options options = fix_options(request, *first);
  const fs::path path = output_path(request);
  onnx::Output output(path, *first);

  repair::Repaired repaired =
      repair::repair([&] { return first ? std::move(first) : onnx::read(request.model); }, options);
  ir::Model& model = *repaired.model;
  FixResult result{request, std::move(repaired.findings), repaired.changed, model.file_opset, model.opset};
  const profile::Advice advice = profile::advise(model, *repaired.facts, options.target, request.shapes);
  repaired.facts.reset();
  advice.add_faults_to(result.findings, options.ignored_rules);
  result.ranges = advice.ranges;
  if (needs_int8_flag(model, options.target)) result.trtexec_flags = {"--int8"};
  result.trtexec =
      profile::spell({path, options.target, {advice.ranges}, result.trtexec_flags}, profile::Tool::Trtexec);
  const fs::path draft = output.draft(model);
  if (request.prove && repaired.changed) {
    result.proof = trtmend::verify::prove_edits(request.model, model, draft,
                                                {options.premises, request.inputs, request.python});
    if (result.proof->status == Proof::Status::Failed) return result;
  }
  output.publish();
  result.written = path;
  return result;
}

std::string verdict(const FixResult& result, diag::Style style) {
  using Tone = diag::Style::Tone;
  std::string text;
  if (result.opset_after != result.opset_before)
    text += fmt::format("The opset goes from {} to {}.\n", result.opset_before, result.opset_after);
  if (result.proof) text += to_text(*result.proof, style);
  if (result.changed && !result.proof)
    text += style.paint(Tone::Doubtful, "Unproved") + ": --no-verify was given.\n";
  if (!result.written) return text + "The repair is wrong, which is a fault in trtmend. Nothing was written.\n";
  text += fmt::format("Wrote {}{}: ", printable(result.written->string()), result.changed ? "" : ", unchanged");
  text += result.blocks()
              ? style.paint(Tone::Bad, "still blocked") + fmt::format(" by {}.\n", diag::tally(result.findings))
              : style.paint(Tone::Good, "nothing blocks") + ", so it is predicted to build.\n";
  if (!result.trtexec) return text;
  const bool is_proposed = profile::is_empty(result.request.shapes) && !result.ranges.empty();
  return text + fmt::format("To build it{}:\n{}\n",
                            is_proposed ? ", with shapes of your own in place of these" : "", *result.trtexec);
}

std::string to_text(const FixResult& result, diag::Style style) {
  std::string text = fmt::format("Fixing {}\n\n", headline(result.request));
  for (const diag::Finding& finding : result.findings)
    text += to_text(finding, fix_command(result.request), style) + "\n";
  return text + verdict(result, style);
}

std::string to_json(const FixResult& result) {
  return diag::dump({{"model", result.request.model.string()},
                     {"target", target_of(result.request).release().name},
                     {"output", result.written ? diag::Json(result.written->string()) : diag::Json()},
                     {"changed", result.changed},
                     {"blocked", result.blocks()},
                     {"opset", {{"before", result.opset_before}, {"after", result.opset_after}}},
                     {"findings", result.findings},
                     {"trtexec", result.written && result.trtexec ? diag::Json(*result.trtexec) : diag::Json()},
                     {"proof", result.proof ? json_of(*result.proof) : diag::Json()}});
}

}  // namespace trtmend::api
