#include "analysis/plugin.h"

#include <algorithm>
#include <cctype>

#include "support/text.h"

namespace trtmend::analysis {
namespace {

constexpr std::string_view kDetections =
    "int32[in0.0,1], in0[in0.0,@max_output_boxes,4], in0[in0.0,@max_output_boxes], "
    "int32[in0.0,@max_output_boxes]";
constexpr std::string_view kBatchedDetections =
    "int32[in0.0,1], in0[in0.0,@keepTopK,4], in0[in0.0,@keepTopK], in0[in0.0,@keepTopK]";

constexpr std::pair<std::string_view, std::string_view> kStockSignatures[] = {
    {"BatchedNMSDynamic_TRT", kBatchedDetections},
    {"CustomSkipLayerNormPluginDynamic", "in0"},
    {"DisentangledAttention_TRT", "in0"},
    {"EfficientNMS_ONNX_TRT", "int32[?,3]"},
    {"EfficientNMS_TRT", kDetections},
    {"GroupNormalizationPlugin", "in0"},
    {"InstanceNormalization_TRT", "in0"},
    {"LReLU_TRT", "in0"},
    {"ModulatedDeformConv2d", "in0[in0.0,in3.0,in1.2,in1.3]"},
    {"MultiscaleDeformableAttnPlugin_TRT", "in0[in0.0,in3.1,in0.2,in0.3]"},
    {"PillarScatterPlugin", "in0[in0.0,in0.2,?,?]"},
    {"ROIAlign_TRT", "in0[in1.0,in0.1,@output_height,@output_width]"},
    {"TRT_FP8DequantizeLinear", "in1[in0]"},
    {"TRT_INT4DequantizeLinear", "in1[in0]"},
};

/// Part of a signature, to be worked out for one node. It declines if the node does not tell.
template <class T>
using Formula = std::function<T(Inference&)>;

struct Output {
  Formula<ir::Type> type;
  Formula<Shape> shape;
};

class SignatureReader {
 public:
  explicit SignatureReader(std::string_view text) : whole_(text), rest_(text) {}

  std::vector<Output> outputs() {
    std::vector<Output> all{output()};
    while (take(",") || take(";")) all.push_back(output());
    if (!trim(rest_).empty()) expected("a comma");
    return all;
  }

 private:
  static constexpr size_t kLongest = 1000;  // It bounds the depth of recursion.

  Output output() {
    if (whole_.size() > kLongest) fail("a plugin's signature may have at most {} characters", kLongest);
    Output result;
    if (const auto index = input()) {
      result.type = [=](Inference& c) { return c.in(*index).type; };
      result.shape = [=](Inference& c) { return c.shape(*index); };
    } else {
      result.type = [type = element_type()](Inference&) { return type; };
    }
    if (take("[")) result.shape = shape();
    return result;
  }

  ir::Type element_type() {
    const std::string_view before = rest_;
    std::string typed = lower_case(word());
    if (typed == "float32" || typed == "fp32") typed = "float";
    if (typed == "half" || typed == "fp16") typed = "float16";
    for (int number = 1; ir::to_type(number) != ir::Type::Unknown; ++number) {
      if (ir::name(ir::to_type(number)) == typed) return ir::to_type(number);
    }
    rest_ = before;
    expected("a type such as float or int32, or an input such as in0");
  }

  Formula<Shape> shape() {
    const std::string_view before = rest_;
    if (const auto index = input(); index && take("]")) return [=](Inference& c) { return c.shape(*index); };
    rest_ = before;
    std::vector<Formula<Expr>> sizes;
    while (!take("]")) {
      if (!sizes.empty() && !take(",")) expected("a comma or `]`");
      sizes.push_back(sum());
    }
    return [sizes](Inference& c) {
      Shape dims;
      for (const Formula<Expr>& size : sizes) {
        try {
          dims.push_back(size(c));
        } catch (const Declined&) {
          dims.push_back(c.symbol(tag::kUnresolved));
        }
      }
      return dims;
    };
  }

  Formula<Expr> sum() {
    for (Formula<Expr> left = product();;) {
      const bool adds = take("+");
      if (!adds && !take("-")) return left;
      left = [left, adds, right = product()](Inference& c) {
        return adds ? left(c) + right(c) : left(c) - right(c);
      };
    }
  }

  Formula<Expr> product() {
    for (Formula<Expr> left = factor();;) {
      const bool multiplies = take("*");
      if (!multiplies && !take("/")) return left;
      left = [left, multiplies, right = factor()](Inference& c) {
        return multiplies ? left(c) * right(c) : sym::floor_div(left(c), right(c));
      };
    }
  }

  Formula<Expr> factor() {
    if (take("?") || take("-1")) return [](Inference&) -> Expr { decline("the size is not given"); };
    if (take("@")) {
      const std::string attribute(word());
      if (attribute.empty()) expected("the name of an attribute");
      return [attribute](Inference& c) { return Expr(c.node.integer(attribute)); };
    }
    if (take("(")) {
      Formula<Expr> inner = sum();
      if (!take(")")) expected("`)`");
      return inner;
    }
    if (const auto index = input()) {
      if (!take(".")) expected("an axis, as in in0.1");
      const int64_t axis = take("-") ? -number() : number();
      return [index, axis](Inference& c) { return c.dim(*index, axis); };
    }
    return [size = number()](Inference&) { return Expr(size); };
  }

  std::optional<size_t> input() {
    rest_ = trim(rest_);
    if (rest_.size() < 3 || std::isdigit(static_cast<unsigned char>(rest_[2])) == 0 || !take("in"))
      return std::nullopt;
    return number();
  }

  int64_t number() {
    const std::string_view before = rest_;
    if (const auto value = parse_integer(word())) return *value;
    rest_ = before;
    expected("a number, an input's size such as in0.1, @attribute or ?");
  }

  std::string_view word() {
    rest_ = trim(rest_);
    const auto* end =
        std::ranges::find_if(rest_, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
    const std::string_view found(rest_.begin(), end);
    rest_.remove_prefix(found.size());
    return found;
  }

  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[noreturn]] void expected(std::string_view what) const {
    fail(
        "cannot read the plugin's outputs {}: expected {} at {}. An example: --plugin "
        "'NAME=in0,int32[in0.0,100]'",
        code(whole_), what, rest_.empty() ? "the end" : code(rest_));
  }

  std::string_view whole_, rest_;
};

std::string_view signature_of(std::string_view op_type, const Premises& premises) {
  const auto given = premises.plugins.find(op_type);
  if (given != premises.plugins.end() && !given->second.empty()) return given->second;
  const auto* stock =
      std::ranges::find_if(kStockSignatures, [&](const auto& row) { return row.first == op_type; });
  return stock != std::end(kStockSignatures) ? stock->second : "";
}

}  // namespace

Plugins parse_plugins(std::span<const std::string> arguments) {
  // The parser ignores a node's domain, so "mmdeploy::Foo" means Foo.
  const auto op_type = [](std::string_view typed) {
    const std::string_view name = trim(typed, " \t\r\n'\"");
    if (name.ends_with(".so") || name.ends_with(".dll"))
      fail("--plugin takes the op type of a plugin's nodes, not its library {}", code(name));
    std::string bare(name.substr(name.find_last_of(".:") + 1));
    if (bare.empty()) fail("--plugin needs the op type of a plugin's nodes");
    return bare;
  };
  Plugins plugins;
  for (const std::string_view argument : arguments) {
    const size_t equals = argument.find('=');
    if (equals == std::string_view::npos) {
      for (const std::string_view name : split(argument, ',')) plugins.try_emplace(op_type(name));
      continue;
    }
    const std::string_view signature = trim(argument.substr(equals + 1), " \t\r\n'\"");
    SignatureReader(signature).outputs();
    plugins[op_type(argument.substr(0, equals))] = signature;
  }
  return plugins;
}

void infer_plugin(Inference& c, const Premises& premises) {
  const std::string_view signature = signature_of(c.node.op_type, premises);
  if (signature.empty()) return;
  size_t index = 0;
  for (const Output& output : SignatureReader(signature).outputs()) {
    Fact& fact = c.out(index++);
    try {
      fact.type = output.type(c);
      if (output.shape) fact.shape = output.shape(c);
    } catch (const Declined&) {
    }
  }
}

}  // namespace trtmend::analysis
