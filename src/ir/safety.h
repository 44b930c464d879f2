#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace trtmend::ir {

/// The ways in which a rewrite may fall short of "the same function, up to float rounding". The user opts in to
/// each.
enum class Liberty : uint8_t {
  Interface,    ///< Inputs or outputs change.
  Precision,    ///< Values are held less exactly.
  Profile,      ///< It holds only within the given shapes.
  Bound,        ///< It assumes a limit on a size that depends on data.
  Reconstruct,  ///< It computes what a broken export meant.
};

inline constexpr std::array<std::string_view, 5> kLibertyNames{"interface", "precision", "profile", "bound",
                                                               "reconstruct"};

/// A set of liberties. The empty one is an exact rewrite.
class Safety {
 public:
  void add(Liberty liberty) { bits_ |= 1U << static_cast<unsigned>(liberty); }
  void add(Safety other) { bits_ |= other.bits_; }
  bool has(Liberty liberty) const { return (bits_ >> static_cast<unsigned>(liberty) & 1) != 0; }
  bool is_exact() const { return bits_ == 0; }
  bool covers(Safety other) const { return (other.bits_ & ~bits_) == 0; }

 private:
  unsigned bits_ = 0;
};

/// From `--allow`'s comma-separated names, or "all".
Safety parse_safety(std::string_view names);
/// "exact", or the names as `--allow` takes them.
std::string to_string(Safety safety);

}  // namespace trtmend::ir
