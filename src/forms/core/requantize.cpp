#include "forms/core/requantize.h"

#include <algorithm>

#include "forms/core/formulas.h"
#include "forms/core/grid.h"
#include "forms/core/shifted_layer.h"

namespace trtmend::forms {
namespace {

constexpr std::string_view kRunsInFloat = "the layers that read it now run in float, on the same values";

bool is_weighted_layer(const ir::Node& node) {
  return node.op == Op::Conv || node.op == Op::ConvTranspose || node.op == Op::MatMul || node.op == Op::Gemm;
}

bool feeds_weighted_layer(const ir::Value& value) {
  return std::ranges::any_of(value.uses, [](const ir::Use& use) { return is_weighted_layer(*use.node); });
}

Attrs attributes_of(const ir::Node& node) { return {node.attributes.begin(), node.attributes.end()}; }

/// Follows a QuantizeLinear's codes to where they are dequantized, and gets there without them.
class Bypass {
 public:
  enum class Style { Float, Symmetric, Shifted };

  Bypass(Builder& b, const Grid& grid, Style style) : b_(b), grid_(grid), style_(style) {}

  void replace_anchor() {
    if (ir::is_float(grid_.code_type) && b_.anchor().integer("saturate", 1) == 0)
      decline("it does not saturate");
    const Val x = b_.input(0);
    const Val steps = grid_.steps_to(x);
    const bool is_symmetric = style_ == Style::Symmetric;
    const Val real =
        is_symmetric ? grid_.signed_twin().snap(b_.cast(x, grid_.scale.type())) : grid_.real_from(steps);
    follow(*b_.anchor().output(), is_symmetric ? real : stored_if_constant(real), 0);
    b_.replace(grid_.codes_from(steps));  // For any other user.
    if (has_float_layers_) b_.note(std::string(kRunsInFloat));
  }

 private:
  void follow(const ir::Value& codes, Val real, int moves) {
    constexpr int kMostMoves = 64;
    for (const auto& [user, index] : codes.uses) {
      if (index != 0 || user->output() == nullptr || user->graph != b_.anchor().graph) continue;
      if (is_dequantize(*user) && grid_.has_same_numbers(Grid(b_, *user))) {
        // TensorRT looks for a pair just before each layer.
        arrive(*user->output(),
               moves != 0 && style_ == Style::Symmetric ? grid_.signed_twin().snap(real) : real);
      } else if (moves_codes(*user) && grid_.is_per_tensor() && moves < kMostMoves) {
        Vals inputs;
        for (ir::Value* input : user->inputs) inputs.push_back(inputs.empty() ? real : b_(input));
        const size_t count = user->op == Op::Split ? user->outputs.size() : 1;
        const Vals moved = b_.multi(user->op, count, inputs, attributes_of(*user));
        for (size_t i = 0; i < count; ++i) {
          if (user->output(i) != nullptr) follow(*user->output(i), moved[i], moves + 1);
        }
      }
    }
  }

  void arrive(ir::Value& result, Val real) {
    b_.replace(&result, b_.cast(real, b_(&result).type()));
    for (const auto& [layer, index] : result.uses) {
      if (!is_weighted_layer(*layer) || style_ == Style::Symmetric) continue;
      if (style_ == Style::Shifted && index == 0 && can_shift(b_, *layer)) {
        b_.replace(layer->output(), shifted_layer(*layer, real, grid_));
        b_.note("each Conv, Gemm or MatMul reads a shifted copy in int8; the steps between them run in float");
      } else {
        has_float_layers_ = true;
      }
    }
  }

  Builder& b_;
  const Grid& grid_;
  Style style_;
  bool has_float_layers_ = false;
};

bool has_positive_scale(const Grid& grid) {
  const ir::Tensor* scale = constant_behind(*grid.scale.value());
  return scale != nullptr && std::ranges::all_of(scale->doubles(), [](double each) { return each > 0; });
}

/// The anchor's grid, if it has a signed twin with the same numbers. A scale of 0 becomes 1.
Grid symmetric_grid(Builder& b) {
  const Grid grid(b, b.anchor());
  if (!grid.is_symmetric()) decline("its zero point is not in the middle of its type");
  Grid twin = grid.signed_twin();
  if (twin.code_type != Type::Int8 && twin.code_type != Type::Int4) decline("TensorRT has no such codes");
  const ir::Tensor* scale = constant_behind(*grid.scale.value());
  if (scale == nullptr) decline("its scale is not a constant");
  std::vector<double> scales = scale->doubles();
  if (!std::ranges::all_of(scales, [](double each) { return each >= 0; })) decline("its scale is negative");
  std::ranges::replace(scales, 0, 1);
  if (!has_positive_scale(grid)) twin.scale = b.constant(grid.scale.type(), scale->dims, scales);
  return twin;
}

Val stored_result(Builder& b) { return b.fold(b.again(b.inputs())[0]); }

}  // namespace

void quantize_in_float(Builder& b) { Bypass(b, Grid(b, b.anchor()), Bypass::Style::Float).replace_anchor(); }

void quantize_in_int8(Builder& b) {
  const Grid grid(b, b.anchor());
  if (grid.code_type != Type::Int8 && grid.code_type != Type::UInt8) decline("its codes are not of 8 bits");
  if (!has_positive_scale(grid)) decline("its scale is not a positive constant");
  if (grid.is_symmetric()) return Bypass(b, grid, Bypass::Style::Symmetric).replace_anchor();
  if (!grid.is_per_tensor() || grid.zero_point.fact().level > analysis::Level::Constant)
    decline("it has more than one zero point");
  Bypass(b, grid, Bypass::Style::Shifted).replace_anchor();
}

void store_codes(Builder& b) {
  const Type type = b(b.anchor().output()).type();
  if (type != Type::Int8 && type != Type::UInt8) decline("its codes are not of 8 bits");
  const Grid grid(b, b.anchor());
  b.replace(b.fold(grid.codes_from(grid.steps_to(b.input(0)))));
}

void dequantize_in_float(Builder& b) {
  ir::Value& result = *b.anchor().output();
  if (b(&result).fact().level > analysis::Level::Constant) {
    const Grid grid(b, b.anchor());
    b.replace(b.cast(grid.real_from(grid.steps_of(b.input(0))), b(&result).type()));
    if (feeds_weighted_layer(result)) b.note(std::string(kRunsInFloat));
    return;
  }
  const Type type = b.input(0).type();
  if (ir::bits(type) < 32)
    b.note(fmt::format("the weights are now stored as {}, not {}, and their layers run in float",
                       name(b(&result).type()), name(type)));
  const Val weights = b.again(b.inputs())[0];
  const ir::Node* user = result.uses.size() == 1 ? result.uses.front().node : nullptr;
  if (user != nullptr && user->op == Op::Transpose && user->output() != nullptr && !result.is_output)
    return b.replace(user->output(), b.fold(b.op(Op::Transpose, {weights}, attributes_of(*user))));
  b.replace(b.fold(weights));
}

void recentre_weights(Builder& b) {
  const Grid twin = symmetric_grid(b);
  Val codes = b.input(0);
  const ir::Tensor* stored = codes.value()->constant();
  if (stored == nullptr) decline("its input is not stored in the model");
  if (twin.scale.value_or_null() != b.anchor().input(1)) {
    if (twin.code_type != Type::Int8) decline("a scale is 0");
    codes = b.fold(twin.codes_from(twin.steps_to(b.again(b.inputs())[0])));
  } else if (stored->type != twin.code_type) {
    // Taking away the middle code flips each code's top bit.
    const char top_bits = static_cast<char>(stored->type == Type::UInt8 ? 0x80 : 0x88);
    std::string buffer;
    std::string bytes(stored->bytes(buffer));
    for (char& byte : bytes) byte = static_cast<char>(byte ^ top_bits);
    codes = b.constant(b.model().new_tensor(twin.code_type, stored->dims, std::move(bytes)));
  }
  b.replace(b.cast(twin.dequantize(codes), b(b.anchor().output()).type()));
}

void requantize_weights(Builder& b) { b.replace(symmetric_grid(b).snap(stored_result(b))); }

}  // namespace trtmend::forms
