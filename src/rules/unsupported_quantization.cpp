#include <algorithm>

#include "forms/core/grid.h"
#include "forms/core/requantize.h"
#include "forms/core/retype.h"
#include "rules/core/quantized_ops.h"
#include "rules/core/rule.h"
#include "target/quantization_limits.h"
#include "target/type_limits.h"

namespace trtmend::rules {
namespace {

using forms::is_dequantize;
using forms::is_quantize;
using target::Limit;

constexpr int kFirstOpsetWithAxis = 13;

/// What can be tried before float arithmetic.
enum class Cure { None, Recentre, StoreCodes, StoreZeroPoint, StateAxis, Float32 };

struct Fault {
  const Limit* limit;
  std::string what;  ///< Completes "this `QuantizeLinear` ...".
  Cure cure = Cure::None;
  std::string_view wrong_result = {};  ///< What happens instead, if TensorRT does not refuse it.
  bool is_certain = true;
};

/// A QuantizeLinear or a DequantizeLinear, held to the target's limits.
class Inspection {
 public:
  Inspection(const ir::Node& node, const Report& report)
      : node_(node),
        report_(report),
        target_(report.target),
        data_(report.in(node, 0)),
        scale_(report.in(node, 1)),
        code_type_(is_quantize(node) ? report.out(node).type : data_.type) {}

  std::optional<Fault> first_fault() const {
    if (auto fault = of_layout()) return fault;
    if (auto fault = of_scale()) return fault;
    if (auto fault = of_zero_point()) return fault;
    if (auto fault = of_types()) return fault;
    return is_quantize(node_) ? of_users() : of_source();
  }

 private:
  std::optional<Fault> of_layout() const {
    const std::optional<int64_t> scales = scale_.static_size();
    const int64_t block_size = node_.integer("block_size", 0);
    const int64_t axis = node_.integer("axis", 1);
    if (data_.rank() == 0 && axis == 1 && report_.model.opset >= kFirstOpsetWithAxis &&
        target_.has(target::kScalarHasNoAxisOne))
      return Fault{&target::kScalarHasNoAxisOne, "works on a scalar"};
    if (scales == 1 || axis >= data_.rank() || axis < -data_.rank()) return {};
    const Expr length = (*data_.shape)[axis < 0 ? axis + data_.rank() : axis];
    if (block_size > 0) {
      if (target_.has(target::kNoBlocks)) return Fault{&target::kNoBlocks, "has a scale for each block"};
      if (!length.is_constant() || length.offset() % block_size == 0 || length.offset() < block_size) return {};
      const bool divides = scales > 0 && data_.static_size().value_or(0) % *scales == 0;
      return Fault{&target::kBlocksComeFromShapes, "has a last block that is shorter", Cure::None,
                   divides ? "the parser does not read `block_size`, and makes all blocks of one size" : ""};
    }
    if (scales && !length.is_constant())
      return Fault{&target::kAxisIsStatic, "has scales along a dynamic axis"};
    if (!scales || node_.has("axis") || !target_.has(target::kAbsentAxisIsZero)) return {};
    return Fault{&target::kAbsentAxisIsZero, "does not state its `axis`", Cure::StateAxis,
                 data_.shape->front() == length ? "the parser takes axis 0, where ONNX says 1" : ""};
  }

  std::optional<Fault> of_scale() const {
    const ir::Tensor* stored = node_.input(1) != nullptr ? node_.input(1)->constant() : nullptr;
    const bool may_be_negative = code_type_ == Type::Int4 && node_.integer("block_size", 0) > 0 &&
                                 target_.is_in(target::kInt4BlocksTakeAnyScale);
    if (stored != nullptr && ir::bits(stored->type) >= 16 && !may_be_negative &&
        !std::ranges::all_of(stored->doubles(), [](double each) { return each > 0; }))
      return Fault{&target::kScaleIsPositive, "has a scale that is not positive", Cure::Recentre};
    if (scale_.type == Type::Half && target_.has(target::kScaleIsFloat32))
      return Fault{&target::kScaleIsFloat32, "has a float16 scale", Cure::Float32};
    return {};
  }

  std::optional<Fault> of_zero_point() const {
    const ir::Value* zero_point = node_.input(2);
    if (zero_point == nullptr) {
      if (!target_.has(target::kZeroPointIsRequired)) return {};
      return Fault{&target::kZeroPointIsRequired, "has no zero point", Cure::Recentre};
    }
    const Level level = report_.in(node_, 2).level;
    if (level > Level::Constant) return Fault{&target::kZeroPointIsConstant, "has a zero point that changes"};
    const ir::Tensor* stored = forms::constant_behind(*zero_point);
    if (stored == nullptr && target_.has(target::kZeroPointIsInitializer))
      return Fault{&target::kZeroPointIsInitializer, "has a computed zero point", Cure::StoreZeroPoint};
    if (stored != nullptr && level != Level::Weights && stored->type == Type::Int8 &&
        target_.has(target::kNoStoredInt8))
      return Fault{&target::kNoStoredInt8, "has a zero point that passes through another node",
                   Cure::StoreZeroPoint};
    if (stored == nullptr || forms::zero_point_is(zero_point, 0)) return {};
    return Fault{
        std::ranges::find_if(target::kSymmetricOnly, [&](const Limit& limit) { return target_.has(limit); }),
        "has a nonzero zero point", Cure::Recentre};
  }

  std::optional<Fault> of_types() const {
    const auto codes = [&] { return fmt::format("has {} codes", name(code_type_)); };
    if (const Limit* limit = target::bars_type(target_, code_type_)) {
      const bool has_twin = code_type_ == Type::UInt4 && target::bars_type(target_, Type::Int4) == nullptr;
      return Fault{limit, codes(), has_twin ? Cure::Recentre : Cure::None};
    }
    if (code_type_ == Type::Int32) return Fault{&target::kNoInt32Codes, codes()};
    if (code_type_ == Type::UInt8 && is_dequantize(node_)) return Fault{&target::kNoUInt8Codes, codes()};
    if (code_type_ == Type::UInt8) {
      return Fault{
          &target::kUInt8IsTakenForInt8, codes(), Cure::Recentre,
          "the parser makes them int8, so the upper half of the range is lost and negative values are kept"};
    }
    if (data_.type == Type::Int32) return Fault{&target::kNoInt32Codes, "has an int32 input", Cure::Float32};
    if (ir::bits(code_type_) != 4 || data_.rank() < 1 || !data_.static_size()) return {};
    if (target_.has(target::kEvenRowsOf4Bits) && data_.shape->back().offset() % 2 != 0)
      return Fault{&target::kEvenRowsOf4Bits, "has rows of an odd number of 4-bit codes"};
    if (*data_.static_size() % 2 != 0)
      return Fault{&target::kEvenCountOf4Bits, "has an odd number of 4-bit codes"};
    return {};
  }

  /// Which placements of a pair build is the closed builder's affair. A repair does not leave that to chance.
  std::optional<Fault> of_users() const {
    const Limit* limit = target::bars_intermediate(target_, code_type_);
    for (const auto& [user, index] : node_.output()->uses) {
      const bool expects_codes = is_dequantize(*user) || is_quantized_operator(user->op) ||
                                 user->op == Op::Other || user->op == Op::Shape;
      if (limit == nullptr || expects_codes) continue;
      return Fault{limit, fmt::format("feeds a `{}`", user->op_type), Cure::Recentre, "",
                   !node_.made_by.empty() || !user->made_by.empty()};
    }
    return {};
  }

  std::optional<Fault> of_source() const {
    const ir::Value& codes = *node_.input(0);
    const ir::Value& source = forms::source_of_codes(codes);
    if (codes.constant() != nullptr) {
      if (!target_.has(target::kNoStoredInt8)) return {};
      return Fault{&target::kNoStoredInt8, "reads stored int8 weights", Cure::Recentre};
    }
    const ir::Node* maker = source.producer;
    const bool is_stored = source.constant() != nullptr;
    if (!is_stored &&
        (maker == nullptr || is_quantize(*maker) || maker->op == Op::Other || is_quantized_operator(maker->op)))
      return {};
    const Limit* limit = is_stored ? target::bars_constant(target_, code_type_) : nullptr;
    if (limit == nullptr) limit = target::bars_intermediate(target_, code_type_);
    if (limit == nullptr) return {};
    return Fault{limit, "reads codes that another op has handled",
                 data_.level == Level::Constant ? Cure::StoreCodes : Cure::None};
  }

  const ir::Node& node_;
  const Report& report_;
  const target::Target& target_;
  const Fact& data_;
  const Fact& scale_;
  Type code_type_;
};

void offer_recentring(Problem& problem, const Report& report) {
  const ir::Node& node = *problem.node;
  if (is_quantize(node) && report.in(node, 0).level <= Level::Constant) {
    problem.mend("stores its codes", forms::store_codes);
  } else if (is_quantize(node)) {
    problem.mend("keeps the same values in symmetric int8", forms::quantize_in_int8);
  } else if (report.target.has(target::kNoStoredInt8)) {
    problem.mend("stores float weights with a QuantizeLinear", forms::requantize_weights);
  } else {
    problem.mend("stores the same weights as signed codes", forms::recentre_weights);
  }
}

void offer(Problem& problem, Cure cure, const Report& report) {
  const auto store = [](int index) {
    return [index](Builder& b) { b.set_input(b.anchor(), index, b.fold(b.input(index))); };
  };
  switch (cure) {
    case Cure::None: break;
    case Cure::Recentre: offer_recentring(problem, report); break;
    case Cure::StoreCodes: problem.mend("stores the codes that it reads", store(0)); break;
    case Cure::StoreZeroPoint: problem.mend("stores the zero point", store(2)); break;
    case Cure::StateAxis:
      problem.mend("states the axis", [](Builder& b) { b.replace(b.again(b.inputs(), {{"axis", 1}})); });
      break;
    case Cure::Float32:
      problem.mend("casts to float32 around it", [](Builder& b) {
        forms::compute_in(b, b.input(b.input(1).type() == Type::Half ? 1 : 0).type(), Type::Float);
      });
      break;
  }
}

void check_convolution(ir::Node& node, Report& report) {
  // With scales along any axis but that of the output channels, the builder runs it in float.
  const auto is_int8 = [&](const ir::Value* value, std::optional<int64_t> axis) {
    const ir::Node* maker = value != nullptr ? value->producer : nullptr;
    return maker != nullptr && is_dequantize(*maker) && report.in(*maker, 0).type == Type::Int8 &&
           (report.in(*maker, 1).static_size() == 1 || maker->integer("axis", 1) == axis);
  };
  if (!report.target.has(target::kNoInt8Convolution) || !is_int8(node.input(0), {}) ||
      !is_int8(node.input(1), node.op == Op::Conv ? 0 : 1))
    return;
  report
      .error(&node, target::kNoInt8Convolution,
             fmt::format("{} has no int8 convolution", report.target.title()))
      .mend("stores its weights as floats", [](Builder& b) {
        b.note("it now runs in float, on the same values");
        b.set_input(b.anchor(), 1, b.fold(b.input(1)));
      });
}

/// Its fault is the QuantizeLinear's too, and is told and mended there.
bool undoes_faulty_quantize(const ir::Node& node, const Report& report) {
  const ir::Node* maker = is_dequantize(node) ? forms::source_of_codes(*node.input(0)).producer : nullptr;
  const auto fault =
      maker != nullptr && is_quantize(*maker) ? Inspection(*maker, report).first_fault() : std::nullopt;
  return fault && fault->is_certain;
}

Problem& tell(ir::Node& node, const Fault& fault, Report& report) {
  const auto title = [&](std::string_view verb) {
    return fmt::format("{} {} a `{}` that {}", report.target.title(), verb, node.op_type, fault.what);
  };
  if (!fault.is_certain) return report.risk(&node, *fault.limit, title("may not take"));
  if (fault.wrong_result.empty()) return report.error(&node, *fault.limit, title("cannot take"));
  return report.wrong_result(&node, *fault.limit, title("misreads")).cause(std::string(fault.wrong_result));
}

void check(ir::Node& node, Report& report) {
  if (node.op == Op::Conv || node.op == Op::ConvTranspose) return check_convolution(node, report);
  if (node.input(0) == nullptr || node.output() == nullptr) return;
  const std::optional<Fault> fault = Inspection(node, report).first_fault();
  if (!fault || undoes_faulty_quantize(node, report)) return;
  Problem& problem = tell(node, *fault, report);
  if (fault->limit == &target::kNoInt32Codes && is_dequantize(node)) {
    problem.help("leave the bias in float: in ONNX Runtime's quantizer, QuantizeBias=False");
  } else if (report.in(node, 2).type == Type::UInt8 || !forms::zero_point_is(node.input(2), 0)) {
    problem.help("for the most speed, quantize again to symmetric int8");
  }
  if (!report.target.has(target::kQuantizationNeedsGpu)) offer(problem, fault->cure, report);
  problem.mend("computes the same values in float",
               is_quantize(node) ? forms::quantize_in_float : forms::dequantize_in_float);
}

}  // namespace

extern const Rule unsupported_quantization{
    .id = "unsupported-quantization",
    .doc =
        "TensorRT takes QuantizeLinear and DequantizeLinear only with signed codes, a zero point of 0 and "
        "positive "
        "scales. ONNX Runtime's quantizer writes uint8 codes, other zero points and int32 biases by default. A "
        "uint8 "
        "QuantizeLinear whose zero point is 0 builds, but as int8, which is a wrong result.\n\n"
        "`fix` keeps every scale and every value. uint8 with a zero point of 128 becomes int8. With another "
        "zero point, "
        "a Conv, Gemm or MatMul reads a shifted copy in int8 and has its bias corrected. Whatever cannot stay "
        "quantized "
        "runs in float, and the result says so.",
    .ops = {Op::QuantizeLinear, Op::DequantizeLinear, Op::MsQuantizeLinear, Op::MsDequantizeLinear, Op::Conv,
            Op::ConvTranspose},
    .check_node = check,
    .stage = Stage::Restructure,
};

}  // namespace trtmend::rules
