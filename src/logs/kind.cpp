#include "logs/kind.h"

#include <algorithm>

namespace trtmend::logs {
namespace {

using enum Kind;

constexpr KindInfo kKinds[] = {
    {BadFile, "bad-file", "check",
     "check the path, and that the whole model and its external data were copied"},
    {BuilderInternal, "builder-internal", "reduce",
     "try a newer release, or without reduced precision; if you cannot, find the nodes that set it off"},
    {DataDependentShape, "data-dependent-shape", "fix",
     "give the tensor a fixed upper size, or cut the model before the op whose size depends on data"},
    {Dla, "dla", "",
     "add --allowGPUFallback, or build without --useDLACore to see whether the GPU takes the model"},
    {DynamicDimension, "dynamic-dimension", "fix", "export with that dimension static"},
    {EngineMismatch, "engine-mismatch", "",
     "build the engine again from the ONNX model, with the release and on the kind of GPU that will run it"},
    {Environment, "environment", "",
     "check that `nvidia-smi` works where the build runs, and that the driver, CUDA and TensorRT belong "
     "together"},
    {Fp16Accuracy, "fp16-accuracy", "",
     "compare with an fp32 build; keep the layers that overflow in fp32, or use bf16"},
    {IfBranchMismatch, "if-branch-mismatch", "fix",
     "remove the If at its source, often a `squeeze(dim)` on a dynamic size, or make both branches agree"},
    {InvalidGraph, "invalid-graph", "check",
     "run ONNX's checker, and look at the tool that last edited the model"},
    {LoopLimit, "loop-limit", "fix", "give the loop a trip count, and carried values that keep their shape"},
    {MissingPlugin, "missing-plugin", "check",
     "load its library (trtexec --staticPlugins=LIB.so), or call init_libnvinfer_plugins for NVIDIA's own"},
    {NeedsConstant, "needs-constant", "fix", "fold the input to an initializer"},
    {OutOfMemory, "out-of-memory", "",
     "free the GPU, lower the max shapes, or raise the workspace if you limited it"},
    {ProfileConflict, "profile-conflict", "profile", "give shapes that the model can run at, for every input"},
    {ProfileMissing, "profile-missing", "profile", "give min, opt and max shapes for every dynamic input"},
    {ProfileShapeInput, "profile-shape-input", "profile",
     "give that input's values, not its shape: set_shape_input in Python, the shape flags in trtexec"},
    {ProfileSyntax, "profile-syntax", "profile", "correct the flags"},
    {Quantization, "quantization", "fix",
     "quantize symmetrically to int8, in Q/DQ form, and leave biases in float"},
    {ReshapeVolume, "reshape-volume", "profile",
     "look for a size that was frozen at export, or shapes other than those that the model was made for"},
    {ShapeMismatch, "shape-mismatch", "profile",
     "look for a size that was frozen at export, or shapes other than those that the model was made for"},
    {ShapeTensorOp, "shape-tensor-op", "fix", "compute the size from Shape with plain integer arithmetic"},
    {ShapeTensorType, "shape-tensor-type", "fix", "compute the size as a short integer vector of fixed length"},
    {SizeLimit, "size-limit", "fix", "lower the size or the max shapes, or split the op"},
    {TypeMismatch, "type-mismatch", "fix", "cast the operands to one type"},
    {UnsupportedAttribute, "unsupported-attribute", "fix", "write the op in a form that the release takes"},
    {UnsupportedOp, "unsupported-op", "fix", "replace the op with others, or use a release that has it"},
    {UnsupportedType, "unsupported-type", "fix", "cast to a type that the op takes"},
    {WrongResult, "wrong-result", "check",
     "look for ops that the release reads wrongly, then compare layer by layer"},
    {Other, "other", "check", "build again with --verbose, keeping standard error too (2>&1)"},
};

}  // namespace

const KindInfo& info(Kind kind) { return *std::ranges::find(kKinds, kind, &KindInfo::kind); }

}  // namespace trtmend::logs
