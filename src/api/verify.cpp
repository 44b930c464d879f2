#include "api/verify.h"

#include <nlohmann/json.hpp>

#include <set>

#include "analysis/plugin.h"
#include "onnx/read.h"
#include "support/text.h"

namespace trtmend::api {

using Proof = trtmend::verify::Proof;

Proof verify(const VerifyRequest& request) {
  const analysis::Premises premises{profile::parse_shape_flags(request.shapes, *onnx::read(request.original)),
                                    analysis::parse_plugins(request.plugins)};
  return trtmend::verify::prove(request.original, request.candidate,
                                {premises, request.inputs, request.python});
}

std::string to_text(const Proof& proof, diag::Style style) {
  using Tone = diag::Style::Tone;
  const std::string reason = printable(proof.reason);
  if (proof.status == Proof::Status::Failed)
    return fmt::format("{}: {}.\n", style.paint(Tone::Bad, "Different"), reason);
  if (proof.status == Proof::Status::Impossible)
    return fmt::format("{}: {}\n", style.paint(Tone::Doubtful, "Unproved"), reason);
  const size_t shapes = std::set(proof.shapes.begin(), proof.shapes.end()).size();
  std::string more = proof.by_region ? fmt::format("  Not as a whole, because {}\n", reason) : "";
  if (!proof.hard_cases.empty())
    more += fmt::format("  Also with the selections steered to: {}.\n", fmt::join(proof.hard_cases, ", "));
  if (proof.holds_draws) more += "  Random ops were held at one value in both.\n";
  for (const std::string& name : proof.empty_outputs)
    more += fmt::format("  {} was empty in every run, which shows nothing of it.\n", printable(code(name)));
  return fmt::format("{}: the {} agree{} in {} of {}, at {}; the largest difference is {:.2g}.\n{}",
                     style.paint(Tone::Good, "Proved"), proof.by_region ? "changed regions" : "outputs",
                     proof.within_noise ? " up to quantization noise" : "", counted(proof.shapes.size(), "run"),
                     proof.engine, counted(shapes, "shape"), proof.largest_difference, more);
}

diag::Json json_of(const Proof& proof) {
  constexpr const char* kStatuses[] = {"passed", "failed", "impossible"};
  return {{"status", kStatuses[static_cast<int>(proof.status)]},
          {"reason", proof.reason},
          {"by_region", proof.by_region},
          {"within_noise", proof.within_noise},
          {"engine", proof.engine},
          {"shapes", proof.shapes},
          {"holds_draws", proof.holds_draws},
          {"hard_cases", proof.hard_cases},
          {"empty_outputs", proof.empty_outputs},
          {"largest_difference", proof.largest_difference}};
}

std::string to_json(const Proof& proof) { return diag::dump({{"proof", json_of(proof)}}); }

}  // namespace trtmend::api
