#pragma once

// The nodes that messages name.

#include <optional>
#include <string>

namespace trtmend::logs {

/// What the parser says of the node at which it stopped. It is spread over several messages, and any may be
/// lost.
struct ParserReport {
  std::optional<int> index;
  std::string name, op, output, domain;
  std::string function;  ///< The parser's own, such as `importSlice`.
  /// The name came with the error itself. Otherwise it was looked up by `index`, which can go wrong in a body.
  bool name_is_reliable = false;

  /// Takes what a flattened message adds. False if it is no part of a report.
  bool read(const std::string& message);
  /// The op that `function` is for, or failing that the one printed.
  std::string failing_op() const;
};

bool opens_parser_report(const std::string& message);

/// The layer that a message of the builder is about; empty if it names none. A layer is named like its node.
std::string layer_in(const std::string& message);

/// The op for which a message says that there is no importer or plugin.
std::string missing_op_in(const std::string& message);

}  // namespace trtmend::logs
