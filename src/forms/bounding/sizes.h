#pragma once

#include <map>
#include <set>

#include "forms/core/form.h"

namespace trtmend::forms {

/// The true sizes of padded tensors. They are expressions like any other size, over symbols that are read from
/// tensors on the device.
class Sizes {
 public:
  /// `settled` symbols are sizes that tensors really have, and keep.
  Sizes(Builder& builder, std::set<int> settled) : b(builder), settled_(std::move(settled)) {}

  Builder& b;

  /// Whether data decides it, so that no tensor may have it for a size.
  bool varies(Expr size) const;
  bool varies(const Shape& shape) const;
  /// What it cannot exceed, in sizes that do not vary.
  std::optional<Expr> upper(Expr size) const { return bound(size, true); }
  /// The same. Where the graph gives none, one is assumed.
  Expr capacity(Expr size);

  /// The size that a tensor of one integer holds.
  Expr measured(Val length, std::optional<Expr> most);
  /// The same size, also known not to exceed `most`, and under a name of its own if it has grown long.
  Expr plain(Expr size, std::optional<Expr> most = {});
  void limit(Expr size, Expr most) { limits_[key(size)] = most; }

  /// What to assume for a size with no bound, unless the user says. 0 is no suggestion.
  void suggest_bound(Expr size, int64_t most) { suggestions_[key(plain(size))] = most; }

  /// What is emitted in a Loop's body cannot be used after it.
  void enter_body() { bodies_.push_back({names_}); }
  /// Returns whether a size in this iteration exceeds its assumed bound. Empty if none was assumed.
  Val leave_body();
  /// Notes that a size exceeds its assumed bound where the scalar `condition` holds.
  void exceeds_if(Val condition);

 private:
  using Key = std::pair<int64_t, const sym::Sum*>;
  struct Body {
    std::map<Key, Expr> outer_names;
    Val excess;
  };

  static Key key(Expr size) { return {size.offset(), size.sum()}; }

  std::optional<Expr> bound(Expr size, bool is_upper) const;
  std::optional<Expr> bound_of_sum(Expr size, bool is_upper) const;
  std::optional<Expr> bound_of_atom(const sym::Atom& atom, bool is_upper) const;
  std::optional<sym::Real> upper_of(sym::Real real) const;
  int varying_symbols_in(Expr size) const;

  std::set<int> settled_;
  std::map<Key, Expr> limits_, names_;
  std::map<Key, int64_t> suggestions_;
  std::vector<Body> bodies_;
};

/// A limit for a size that the anchor makes: the user's, else the suggested one, else a generous one.
int64_t assumed_bound(Builder& b, int64_t suggested = 0);

}  // namespace trtmend::forms
