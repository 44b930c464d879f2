#pragma once

// Small edits that several rules' mends make.

#include "rules/core/rule.h"

namespace trtmend::rules {

/// Has the builder's anchor read `new_value` wherever it reads `old_value`.
inline void read_instead(Builder& b, ir::Value& old_value, Val new_value) {
  b.edit(b.anchor(), [from = &old_value, to = new_value.value()](ir::Node& node) {
    for (ir::Value*& input : node.inputs) input = input == from ? to : input;
  });
}

/// For a model edit: gives an input or output of any graph a new declaration.
inline void redeclare(ir::Model& model, ir::Port& port, ir::Declaration declared) {
  port.value->declared = port.declared = &model.keep(std::move(declared));
  port.source = {};
  if (ir::Graph* graph = port.value->graph)
    std::erase_if(graph->value_info, [&](const ir::Port& info) { return info.value == port.value; });
}

}  // namespace trtmend::rules
