// Forms of If.

#include "forms/core/form.h"

namespace trtmend::forms {
namespace {

void take_decided_branch(Builder& b) {
  const ir::Graph* branch = b.facts().decided_branch(b.anchor());
  if (branch == nullptr) decline("which branch runs depends on the model's inputs");
  b.replace(b.inline_graph(*branch));
}

}  // namespace

extern const Family branches{
    {Op::If, "keeps the one branch that ever runs", take_decided_branch, Cost::Less},
};

}  // namespace trtmend::forms
