#pragma once

// The catalogue of equivalent forms. A form knows no TensorRT release: it may use any op, and the repair loop
// lowers in turn what the target lacks. Each file in forms/ defines one Family, named like the file.

#include "rewrite/builder.h"

namespace trtmend::forms {

using ir::Op;
using ir::Type;
using rewrite::Attrs;
using rewrite::Builder;
using rewrite::Expr;
using rewrite::Ints;
using rewrite::Shape;
using rewrite::Val;
using rewrite::Vals;

/// What a form costs at run time, beside the op. Cheaper forms are tried first.
enum class Cost {
  Less,  ///< Work disappears.
  Same,
  Generic,  ///< ONNX's own definition, which may be right without being quick.
  More,
};

struct Form {
  Op op;  ///< Op::Other for a form of every op.
  /// Completes "`trtmend fix` ...": "writes it with Where and Less".
  std::string_view summary;
  /// Replaces the builder's anchor, or declines with the reason.
  void (*build)(Builder&);
  Cost cost = Cost::Same;
};

using Family = std::vector<Form>;

/// Cheapest first.
std::span<const Form* const> forms_of(Op op);

}  // namespace trtmend::forms
