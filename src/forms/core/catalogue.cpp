#include <algorithm>

#include "forms/core/form.h"

namespace trtmend::forms {

#define TRTMEND_ENTRY(name) extern const Family name;
#include "forms.inc"
#undef TRTMEND_ENTRY

std::span<const Form* const> forms_of(Op op) {
  static const auto by_op = [] {
    std::array<std::vector<const Form*>, ir::kOpCount> lists;
    const Family* const families[] = {
#define TRTMEND_ENTRY(name) &name,
#include "forms.inc"
#undef TRTMEND_ENTRY
    };
    for (const Family* family : families) {
      for (const Form& form : *family) {
        if (form.op != Op::Other) lists[static_cast<size_t>(form.op)].push_back(&form);
        for (size_t i = 0; form.op == Op::Other && i < lists.size(); ++i) lists[i].push_back(&form);
      }
    }
    for (auto& list : lists) std::ranges::stable_sort(list, {}, &Form::cost);
    return lists;
  }();
  return by_op[static_cast<size_t>(op)];
}

}  // namespace trtmend::forms
