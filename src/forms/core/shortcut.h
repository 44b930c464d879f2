#pragma once

#include "support/error.h"

namespace trtmend::forms {

/// For a form of a special case. It declines without a reason, so that the user hears the general form's.
inline void only_if(bool applies) {
  if (!applies) throw Declined("");
}

}  // namespace trtmend::forms
