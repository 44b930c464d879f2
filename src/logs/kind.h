#pragma once

#include <string_view>

namespace trtmend::logs {

enum class Kind {
  BadFile,
  BuilderInternal,
  DataDependentShape,
  Dla,
  DynamicDimension,
  EngineMismatch,
  Environment,
  Fp16Accuracy,
  IfBranchMismatch,
  InvalidGraph,
  LoopLimit,
  MissingPlugin,
  NeedsConstant,
  OutOfMemory,
  ProfileConflict,
  ProfileMissing,
  ProfileShapeInput,
  ProfileSyntax,
  Quantization,
  ReshapeVolume,
  ShapeMismatch,
  ShapeTensorOp,
  ShapeTensorType,
  SizeLimit,
  TypeMismatch,
  UnsupportedAttribute,
  UnsupportedOp,
  UnsupportedType,
  WrongResult,
  Other,
};

struct KindInfo {
  Kind kind;
  std::string_view label;
  /// The trtmend command that helps, if the cause is in the model or its shapes.
  std::string_view command;
  std::string_view advice;
};

const KindInfo& info(Kind kind);

}  // namespace trtmend::logs
