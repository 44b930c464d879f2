#pragma once

// Ops that TensorRT has for floats alone, written with those that it has for integers. They are exact at any
// magnitude, as a detour through float is not.

#include "forms/core/form.h"

namespace trtmend::forms {

/// Null if the op has none.
const Form* integer_form_of(Op op);

}  // namespace trtmend::forms
