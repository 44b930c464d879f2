#include "target/type_limits.h"

#include <algorithm>
#include <vector>

namespace trtmend::target {
namespace {

using enum ir::Op;
using enum ir::Type;

struct TypeLimit {
  std::vector<ir::Type> types;
  Limit limit;
};

struct OperandLimit {
  std::vector<ir::Op> ops;
  std::vector<ir::Type> types;
  Limit limit;
};

// clang-format off
constexpr Evidence kConversion = source("convertDtype");
constexpr std::string_view kUnknownType = "Unsupported ONNX data type";

const TypeLimit kAbsentTypes[] = {
    {{Int16, UInt16, UInt32, UInt64, UInt4, Int2, UInt2, String, Complex64, Complex128, Float8E4M3FNUZ, Float8E5M2, Float8E5M2FNUZ}, {"all", kConversion, kUnknownType}},
    {{BFloat16, Float8E4M3FN}, {"8.0-8.6", kConversion, kUnknownType}},
    {{Int4}, {"8.0-9.3", kConversion, kUnknownType}},
    {{Float4E2M1}, {"8.0-10.7", kConversion, kUnknownType}},
    {{Float8E8M0}, {"8.0-10.10", kConversion, kUnknownType}},
};

const TypeLimit kInterfaceTypes[] = {
    {{UInt8}, {"8.0-8.4", kConversion, kUnknownType}},
    {{Int8}, {"rtx-1.4", kSeenOnRtx14, "cannot be quantized by"}},
};

const TypeLimit kIntermediateTypes[] = {
    {{UInt8}, {"8.0-8.4", kConversion, kUnknownType}},
    {{UInt8}, {"8.5+", source("parseNode"), "does not support UINT8 types for intermediate tensors"}},
    {{Int8}, {"rtx-1.4", kSeenOnRtx14, "cannot be quantized by"}},
    {{Int8}, {"8.0-10.16", docs("the parser's table of operators"), ""}},
    {{Float8E4M3FN}, {"rtx", kSeenOnRtx14And17, "has datatype FP8 but is not"}},
    {{Float8E4M3FN, Int4, Float4E2M1}, {"9.0+", docs("the parser's table of operators"), ""}},
};

const TypeLimit kConstantTypes[] = {
    {{Int8}, {"8.0-8.4", report("8.2 and 8.4"), "invalid weights type of Int8"}},
    {{Int8, Int4}, {"10.0+", kSeenOnRtx14And17, "is only allowed before DQ"}},
    {{Float8E4M3FN}, {"9.0+", kSeenOnRtx14And17, "has datatype FP8 but is not consumed by"}},
};

constexpr Evidence kImporter = source("the op's importer");
constexpr std::string_view kInvalidType = "input type of";
constexpr std::string_view kInvalidUnary = "does not support the given operator";
constexpr std::string_view kNotFloat = "but must have type Float";

const OperandLimit kOperands[] = {
    {{MatMul, Gemm, PRelu}, {Int32, Int64}, {"all", kImporter, kInvalidType}},
    {{Einsum}, {Int32, Int64}, {"rtx", kSeenOnRtx14, kInvalidType}},
    {{Einsum}, {Int32, Int64}, {"8.2+", docs("IEinsumLayer"), ""}},
    {{Relu}, {Int32}, {"all", source("activationHelper"), kInvalidType}},
    {{Erf, ReduceL2, ReduceLogSum, ReduceLogSumExp}, {Int32, Int64}, {"all", source("unaryHelper"), kInvalidUnary}},
    {{Sign}, {Int32}, {"8.2-8.6", source("unaryHelper"), kInvalidUnary}},
    {{Pow}, {Int32, Int64}, {"8.0-10.7", source("elementwiseCheck"), ""}},
    {{TopK, ArgMax, ArgMin}, {Int32}, {"8.0-8.5", kImporter, kInvalidType}},
    {{Resize, Upsample}, {Int32}, {"8.0-8.4", kImporter, ""}},
    {{Resize, Upsample, GridSample, MaxPool}, {Int32, Int64}, {"rtx", kSeenOnRtx14, kNotFloat}},
    {{Resize, Upsample, GridSample, MaxPool}, {Int32, Int64}, {"all", docs("the parser's table of operators"), ""}},
    {{Clip, Mod}, {Int8}, {"all", kImporter, ""}},
    {{Einsum, GridSample}, {Int8}, {"rtx", observed("TensorRT-RTX 1.7"), ""}},

    {{Tile}, {Bool}, {"8.0", kImporter, ""}},
    {{Gather, GatherElements, GatherND, Where}, {Bool}, {"8.0-8.4", kImporter, ""}},
    {{Equal}, {Bool}, {"8.0-8.5", source("elementwiseCheck"), ""}},
    {{Resize, Upsample, DepthToSpace, SpaceToDepth, GridSample}, {Bool}, {"all", kImporter, kInvalidType}},
    {{ReduceMax, ReduceMin}, {Bool}, {"10.0+", source("reduceTensor"), kInvalidType}},
    {{ReduceMax, ReduceMin}, {Bool}, {"8.0-9.3", docs("the parser's table of operators"), ""}},

    {{Range, STFT}, {Half, BFloat16}, {"all", kImporter, ""}},
    {{Mish, LpNormalization, LpPool, GlobalLpPool, DeformConv, HardSwish}, {BFloat16}, {"9.0-10.10", kImporter, ""}},
    {{Mish, LpNormalization, LpPool, GlobalLpPool, HardSwish}, {BFloat16}, {"10.11+", kSeenOnRtx14And17, ""}},
    {{RandomUniform, RandomUniformLike, RandomNormal, RandomNormalLike}, {BFloat16}, {"rtx", kSeenOnRtx14And17, "toType == DataType::kFLOAT"}},
    {{RandomUniform, RandomUniformLike, RandomNormal, RandomNormalLike}, {Half}, {"rtx-1.4", kSeenOnRtx14, "randomGenerateNode.cpp::validateTypes"}},
    {{Celu, MeanVarianceNormalization}, {Half, BFloat16}, {"11.0+ rtx", kSeenOnRtx14And17, "must have same input types"}},
};
// clang-format on

template <class Row>
bool covers(const Row& row, const Target& target, ir::Type type) {
  return std::ranges::count(row.types, type) != 0 && target.has(row.limit);
}

const Limit* find(std::span<const TypeLimit> rows, const Target& target, ir::Type type) {
  // Nearly every value is one of these, and this is asked of each.
  if (type == Float || type == Int64 || type == Bool || type == Half) return nullptr;
  for (const std::span<const TypeLimit> table : {std::span<const TypeLimit>(kAbsentTypes), rows}) {
    for (const TypeLimit& row : table) {
      if (covers(row, target, type)) return &row.limit;
    }
  }
  return nullptr;
}

}  // namespace

const Limit* bars_type(const Target& target, ir::Type type) { return find({}, target, type); }
const Limit* bars_interface(const Target& target, ir::Type type) { return find(kInterfaceTypes, target, type); }
const Limit* bars_constant(const Target& target, ir::Type type) { return find(kConstantTypes, target, type); }

const Limit* bars_intermediate(const Target& target, ir::Type type) {
  return find(kIntermediateTypes, target, type);
}

const Limit* bars_operand(const Target& target, ir::Op op, ir::Type type) {
  if (type == Float || type == Double) return nullptr;
  if (type == Int64 && target.has(kInt64IsClamped)) type = Int32;
  for (const OperandLimit& row : kOperands) {
    if (std::ranges::count(row.ops, op) != 0 && covers(row, target, type)) return &row.limit;
  }
  return nullptr;
}

}  // namespace trtmend::target
