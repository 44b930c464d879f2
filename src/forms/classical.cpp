// The linear models and preprocessing of `ai.onnx.ml`, as scikit-learn's converter writes them.

#include <algorithm>
#include <cmath>

#include "forms/core/formulas.h"
#include "forms/core/indices.h"
#include "support/text.h"

namespace trtmend::forms {
namespace {

/// A model of these ops alone names no standard opset, and the oldest ones do not broadcast.
template <void (*write)(Builder&)>
void with_standard_opset(Builder& b) {
  constexpr int kReadByEveryRelease = 13;
  write(b);
  if (b.model().opset == 0) b.edit_model([](ir::Model& model) { model.opset = kReadByEveryRelease; });
}

Val listed(Builder& b, std::string_view attribute, Type type) {
  const Ints whole = b.anchor().integers(attribute);
  if (!whole.empty()) return b.constant(type, {std::ssize(whole)}, whole);
  const std::vector<float> values = b.anchor().reals(attribute);
  return values.empty()
             ? Val{}
             : b.constant(type, {std::ssize(values)}, std::vector<double>(values.begin(), values.end()));
}

Val as_rows(Val x) { return x.rank() == 1 ? x.builder().unsqueeze(x, {0}) : x; }

Val linear_scores(Builder& b, int64_t columns) {
  const std::vector<float> weights = b.anchor().reals("coefficients");
  const Val x = as_rows(b.cast(b.input(0), Type::Float));
  const int64_t most_features = columns > 0 ? std::ssize(weights) / columns : 0;
  // ONNX Runtime goes by the input's width, and ignores coefficients past that.
  const int64_t features = x.dim(1).constant().value_or(most_features);
  if (features < 1 || features > most_features) decline("its coefficients do not fit its input");
  const Val matrix = b.constant(Type::Float, {columns, features},
                                std::vector<double>(weights.begin(), weights.begin() + columns * features));
  const Val intercepts = listed(b, "intercepts", Type::Float);
  return b.op(Op::Gemm, {x, matrix, intercepts}, {{"transB", 1}});
}

Val post_transformed(Val scores) {
  const std::string_view transform = scores.builder().anchor().text("post_transform", "NONE");
  if (transform == "NONE") return scores;
  // ONNX Runtime leaves a single score as it is.
  if (scores.dim(1) == 1) decline("runtimes disagree on the `post_transform` of a single score");
  if (transform == "LOGISTIC") return unary(Op::Sigmoid, scores);
  if (transform == "SOFTMAX") return scores.builder().op(Op::Softmax, {scores}, {{"axis", 1}});
  decline("its `post_transform` is {}", code(transform));
}

void linear_classifier(Builder& b) {
  const ir::Node& node = b.anchor();
  const int64_t classes = std::ssize(node.reals("intercepts"));
  if (classes < 2) decline("runtimes disagree on a classifier with one row of coefficients");
  const Val scores = linear_scores(b, classes);
  const Val best = b.op(Op::ArgMax, {scores}, {{"axis", 1}, {"keepdims", 0}});
  const Val labels = listed(b, "classlabels_ints", Type::Int64);
  if (!labels && node.output_is_used(0))
    decline("its labels are strings, which no engine can give; number the classes");
  b.replace({labels ? b.gather(labels, best) : Val{}, post_transformed(scores)});
}

void linear_regressor(Builder& b) {
  b.replace(post_transformed(linear_scores(b, b.anchor().integer("targets", 1))));
}

/// The order in which a map lists these labels.
template <class Label>
Ints sorting_order(const std::vector<Label>& labels) {
  Ints order = axes_between(0, static_cast<int>(labels.size()));
  std::ranges::sort(order, {}, [&](int64_t at) { return labels[at]; });
  return order;
}

void zip_map(Builder& b) {
  ir::Value* maps = b.anchor().output();
  if (maps == nullptr || !maps->uses.empty() || maps->graph != &b.model().graph)
    decline("its maps are not just an output of the model");
  const auto* names = b.anchor().get<std::vector<std::string_view>>("classlabels_strings");
  const Ints order =
      names != nullptr ? sorting_order(*names) : sorting_order(b.anchor().integers("classlabels_int64s"));
  const Val scores = as_rows(b.input(0));
  const Val table = std::ranges::is_sorted(order) ? scores : b.gather(scores, b.ints(order), 1);
  b.needs(ir::Liberty::Interface);
  b.note(fmt::format("{} is now a tensor, with a column for each class in the order of their labels",
                     code(maps->name)));
  b.replace(table);
  b.edit_model([maps, declared = &b.model().keep(table.fact().declaration())](ir::Model& model) {
    maps->declared = declared;
    for (ir::Port& port : model.graph.outputs) {
      if (port.value == maps) port = {maps, declared};
    }
  });
}

void scaler(Builder& b) {
  b.replace((b.cast(b.input(0), Type::Float) - listed(b, "offset", Type::Float)) *
            listed(b, "scale", Type::Float));
}

void normalizer(Builder& b) {
  const Val x = b.cast(b.input(0), Type::Float);
  const std::string_view kind = b.anchor().text("norm", "MAX");
  const Op reduction = kind == "L1" ? Op::ReduceL1 : kind == "L2" ? Op::ReduceL2 : Op::ReduceMax;
  const Val norm = b.reduce(reduction, x, {x.rank() - 1});
  b.replace(x / where(equal(norm, 0), 1, norm));
}

void binarizer(Builder& b) {
  const Val x = b.input(0);
  b.replace(b.cast((ir::is_float(x.type()) ? x : b.cast(x, Type::Float)) > b.anchor().real("threshold", 0),
                   x.type()));
}

void imputer(Builder& b) {
  const Val x = b.input(0);
  if (!ir::is_float(x.type())) {
    const auto* given = b.anchor().get<int64_t>("replaced_value_int64");
    const Val missing = b.emit_scalar(given != nullptr ? *given : 0, x.type());
    return b.replace(where(equal(x, missing), listed(b, "imputed_value_int64s", x.type()), x));
  }
  const float missing = b.anchor().real("replaced_value_float", 0);
  const Val is_missing = std::isnan(missing) ? unary(Op::IsNaN, x) : equal(x, missing);
  b.replace(where(is_missing, listed(b, "imputed_value_floats", x.type()), x));
}

void feature_extractor(Builder& b) {
  const Val x = as_rows(b.input(0));
  b.replace(b.gather(x, b.reshape(b.input(1), {sym::product(b.input(1).shape())}), x.rank() - 1));
}

void one_hot_encoder(Builder& b) {
  if (!b.anchor().has("cats_int64s")) decline("its categories are strings");
  const Val x = b.cast(b.input(0), Type::Int64);
  b.replace(b.cast(equal(b.unsqueeze(x, {x.rank()}), listed(b, "cats_int64s", Type::Int64)), Type::Float));
}

void feature_vectorizer(Builder& b) {
  const Ints widths = b.anchor().integers("inputdimensions");
  Vals parts = b.inputs();
  if (widths.size() != parts.size()) decline("its `inputdimensions` do not fit its inputs");
  for (size_t i = 0; i < parts.size(); ++i) {
    const Val rows = b.op(Op::Flatten, {as_rows(b.cast(parts[i], Type::Float))}, {{"axis", 1}});
    parts[i] = framed(rows, {0, 0}, {rows.dim(0), widths[i]});
  }
  b.replace(b.concat(parts, 1));
}

}  // namespace

extern const Family classical{
    {Op::MlLinearClassifier, "writes it with Gemm and ArgMax", with_standard_opset<linear_classifier>},
    {Op::MlLinearRegressor, "writes it with Gemm", with_standard_opset<linear_regressor>},
    {Op::MlZipMap, "gives the scores as a tensor", with_standard_opset<zip_map>},
    {Op::MlScaler, "writes it with Sub and Mul", with_standard_opset<scaler>},
    {Op::MlNormalizer, "divides by a reduction", with_standard_opset<normalizer>},
    {Op::MlBinarizer, "writes it with Greater", with_standard_opset<binarizer>},
    {Op::MlImputer, "writes it with Where", with_standard_opset<imputer>},
    {Op::MlArrayFeatureExtractor, "writes it with Gather", with_standard_opset<feature_extractor>},
    {Op::MlOneHotEncoder, "writes it with Equal", with_standard_opset<one_hot_encoder>},
    {Op::MlFeatureVectorizer, "writes it with Concat", with_standard_opset<feature_vectorizer>},
};

}  // namespace trtmend::forms
