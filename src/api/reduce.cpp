#include "api/reduce.h"

#include <nlohmann/json.hpp>

#include "logs/reading.h"
#include "onnx/output.h"
#include "onnx/read.h"
#include "reduce/reduce.h"
#include "support/text.h"

namespace trtmend::api {
namespace {

using trtmend::reduce::Failure;
using trtmend::reduce::Specimen;

/// Lies beside an unfinished result, and says what that is a reduction of.
class Bookmark {
 public:
  Bookmark(const ReduceRequest& request, const fs::path& output)
      : output_(output), path_(output.string() + ".resume") {
    const BuilderRequest& builder = request.builder;
    const diag::Json question{fs::file_size(request.model),
                              fs::last_write_time(request.model).time_since_epoch().count(),
                              request.shapes,
                              builder.command,
                              builder.ssh,
                              builder.match};
    question_ = std::hash<std::string>()(diag::dump(question));
  }

  void save(const Specimen& best, const Failure& failure) const {
    replace_file(
        path_,
        diag::dump({{"question", question_}, {"failure", failure.signature()}, {"shapes", best.shape_flags}}));
  }
  void remove() const { fs::remove(path_); }
  /// Removes the unfinished result too, if there is one.
  void withdraw() const {
    if (!fs::remove(path_)) return;
    for (const char* suffix : {"", ".log", ".data"}) fs::remove(output_.string() + suffix);
  }

  /// The earlier result, built again, if it is of the same request and still fails as it did.
  std::optional<Specimen> resume(trtmend::reduce::Bench& bench, analysis::Premises premises,
                                 const std::string& match) const {
    if (!fs::exists(path_) || !fs::exists(output_)) return std::nullopt;
    const diag::Json saved = diag::Json::parse(MappedFile(path_).bytes(), nullptr, false);
    if (!saved.is_object() || saved.value("question", size_t{0}) != question_) return std::nullopt;
    const auto model = onnx::read(output_);
    profile::ShapeFlags shapes;
    for (size_t i = 0; const std::string flag : saved.at("shapes"))
      shapes.at(i++) = flag.substr(flag.find('=') + 1);
    premises.profile = profile::parse_shape_flags(shapes, *model);
    Specimen specimen = bench.stage(*model, model->graph, std::move(premises));
    bench.build(specimen);
    const auto failure = Failure::of(specimen.ending, match);
    if (!failure || failure->signature() != saved.value("failure", "")) return std::nullopt;
    return specimen;
  }

 private:
  fs::path output_, path_;
  size_t question_;
};

}  // namespace

ReduceResult reduce(const ReduceRequest& request) {
  const auto source = onnx::read(request.model);
  repair::Options options = repair_options(request, *source);
  const fs::path path =
      request.output.empty() ? fs::path(request.model).replace_extension(".reduced.onnx") : request.output;
  { const onnx::Output can_be_written(path, *source); }
  Workshop shop(request.builder, request.python);
  const Bookmark bookmark(request, path);

  std::optional<Specimen> start = bookmark.resume(shop.bench, options.premises, request.builder.match);
  ReduceResult result{.model = request.model, .resumed = start.has_value()};
  ir::walk(source->graph, [&](const ir::Node&) { ++result.nodes_before; });
  if (!start) {
    start = shop.bench.stage(*source, source->graph, options.premises);
    shop.bench.grant(1);
    shop.bench.build(*start);
  }
  const auto failure = Failure::of(start->ending, request.builder.match);
  if (!failure) {
    fail("{}, so there is nothing to reduce",
         start->ending.succeeded() ? "the model builds" : "the builder's log has no match for --match");
  }
  const std::vector<logs::Cause> causes = logs::read(start->ending.log).causes;
  if (!causes.empty() && causes.front().kind == logs::Kind::Environment) shop.try_builder();
  if (const auto release = shop.learn_release(start->ending); release && request.target.empty())
    options.target = *release;

  const std::vector<std::string> suspects = suspects_of(*failure, *start, options);
  const auto keep = [&](const Specimen& best) {
    request.builder.progress("  kept: " + counted(best.nodes().size(), "node"));
    shop.save(best, path, *source);
    bookmark.save(best, *failure);
  };
  try {
    const trtmend::reduce::Reduced reduced =
        trtmend::reduce::reduce(std::move(*start), shop.bench, *failure, suspects, keep);
    result.reproducer = shop.save(reduced.specimen, path, *source);
    result.reproducer.error =
        Failure::of(reduced.specimen.ending, request.builder.match).value_or(*failure).text();
    result.ran_out_of_builds = reduced.ran_out_of_builds;
  } catch (const trtmend::reduce::NoCulprit&) {
    bookmark.withdraw();
    throw;
  }
  if (!result.ran_out_of_builds) bookmark.remove();
  result.builds = shop.bench.builds();
  return result;
}

std::string to_text(const ReduceResult& result, diag::Style style) {
  return fmt::format(
      "Reduced {} from {} in {}{}.\n\n{}{}", printable(result.model.string()),
      counted(result.nodes_before, "node"), counted(result.builds, "build"),
      result.resumed ? ", going on from an earlier run" : "", to_text(result.reproducer, style),
      result.ran_out_of_builds ? "The budget of builds is spent. Run the same command to go on.\n" : "");
}

std::string to_json(const ReduceResult& result) {
  return diag::dump({{"model", result.model.string()},
                     {"nodes_before", result.nodes_before},
                     {"builds", result.builds},
                     {"resumed", result.resumed},
                     {"finished", !result.ran_out_of_builds},
                     {"reproducer", result.reproducer}});
}

}  // namespace trtmend::api
