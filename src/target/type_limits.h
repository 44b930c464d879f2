#pragma once

// Which element types a release has, and which ops take them. Each function returns null where nothing is
// refused.

#include "ir/op.h"
#include "ir/type.h"
#include "target/target.h"

namespace trtmend::target {

/// The release has no such type, so it refuses even an initializer that nothing uses.
const Limit* bars_type(const Target& target, ir::Type type);
/// As an input or output of the model.
const Limit* bars_interface(const Target& target, ir::Type type);
/// Between any two nodes, but for a QuantizeLinear and its DequantizeLinear.
const Limit* bars_intermediate(const Target& target, ir::Type type);
/// As a constant that anything but a DequantizeLinear reads.
const Limit* bars_constant(const Target& target, ir::Type type);
/// As the data of `op`, though other ops take it.
const Limit* bars_operand(const Target& target, ir::Op op, ir::Type type);

/// Two uint8 inputs of the model, that is.
inline constexpr Releases kComparesUInt8 = "rtx";
/// With bounds that are weights, and a lower one among them.
inline constexpr Releases kClipsInt8 = "rtx-1.5+";
inline constexpr Limit kNoEmptyUInt8Weights{"rtx", kSeenOnRtx14And17,
                                            "basic_string::_M_construct null not valid"};
inline constexpr Limit kUInt8Operand{"8.5+", source("notInvalidType"), "input type of UINT8"};
inline constexpr Limit kInt32OutputIsDeclaredSo{"all", source("importModel"),
                                                "the output type must also be INT32"};

inline constexpr Limit kInt64IsClamped{"8.0-8.6", source("convertINT64"),
                                       "outside the range of INT32 was clamped"};
inline constexpr Limit kDoubleIsFloat{"all", source("convertDouble"), ""};
inline constexpr Limit kTopKRanksAsFloat{"8.6", source("the TopK importer"), ""};
inline constexpr Limit kArgMaxRanksAsFloat{"8.6-9.2", source("argMinMaxHelper"), ""};
inline constexpr Limit kNoSparseInitializers{"all", source("parseGraph"), "Node input was not registered"};

}  // namespace trtmend::target
