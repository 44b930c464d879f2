#pragma once

// Reads `name:1x3x224x224,...` as its writer meant it, and notes where the release would read it otherwise.

#include "analysis/premises.h"
#include "ir/model.h"
#include "profile/faults.h"
#include "target/target.h"

namespace trtmend::profile {

/// The texts of trtexec's --minShapes, --optShapes and --maxShapes. Any may be empty.
using ShapeFlags = std::array<std::string, 3>;
using Numbers = std::vector<int64_t>;

inline constexpr std::array<std::string_view, 3> kPointNames{"min", "opt", "max"};

/// The programs that take a profile.
enum class Tool { Trtexec, Polygraphy, Python, OnnxRuntime };

/// What the user gave, by the model's own input names.
struct Given {
  struct Entry {
    std::array<Numbers, 3> points;
    std::optional<analysis::Point> lacks;  ///< A flag that was given and leaves this input out.
  };
  std::map<std::string, Entry, std::less<>> inputs;
  Faults faults;
  Tool tool = Tool::Trtexec;
};

bool is_empty(const ShapeFlags& flags);

/// A misspelt name is taken for the nearest input. Fails only on text that is no list of shapes.
Given read_shapes(const ShapeFlags& flags, const ir::Model& model, const target::Target& target,
                  Tool tool = Tool::Trtexec);

/// The entries that can describe their inputs. `review` reports the others.
analysis::Profile usable_part(const Given& given, const ir::Model& model);

/// Fails, naming the cause, if the flags cannot be read or cannot describe this model's inputs.
analysis::Profile parse_shape_flags(const ShapeFlags& flags, const ir::Model& model);

bool is_ordered(const std::array<Numbers, 3>& points);
/// "[batch, 3, ?]".
std::string declared_shape(const ir::Value& input);

}  // namespace trtmend::profile
