#pragma once

// Other ways to write a QuantizeLinear or a DequantizeLinear. All give the same numbers: none picks a new
// scale.

#include "forms/core/form.h"

namespace trtmend::forms {

// The anchor is a QuantizeLinear. These also replace the DequantizeLinear nodes that undo it.
void quantize_in_float(Builder& b);
/// With symmetric int8 pairs, wherever they let a layer run in int8.
void quantize_in_int8(Builder& b);
/// Its input is a constant, so its codes can be stored.
void store_codes(Builder& b);

// The anchor is a DequantizeLinear.
void dequantize_in_float(Builder& b);
/// Of stored weights: signed codes, a zero point of 0 and scales above 0.
void recentre_weights(Builder& b);
/// Of stored weights: float weights, which a QuantizeLinear turns into the codes.
void requantize_weights(Builder& b);

}  // namespace trtmend::forms
