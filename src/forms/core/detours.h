#pragma once

#include "forms/core/form.h"

namespace trtmend::forms {

/// Forms that keep the op and change only how it looks to a builder. They are in no op's list of forms: the
/// search for a way round a builder's fault tries them, and a rule may name one.
std::span<const Form> detours();

/// For a recurrence of which only a last state is used.
void reshape_state_by_sequence(Builder& b);

}  // namespace trtmend::forms
