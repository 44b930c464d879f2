#include "profile/spelling.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "support/text.h"
#include "target/profile_limits.h"

namespace trtmend::profile {
namespace {

/// trtexec splits a flag at these before it looks for names.
constexpr std::string_view kTrtexecSeparators = ",'";

bool any_name_has(const BuildCommand& command, std::string_view characters) {
  return std::ranges::any_of(command.profiles.front(), [&](const Range& range) {
    return range.input.find_first_of(characters) != std::string::npos;
  });
}

std::string trtexec_name(const std::string& name, const target::Target& target) {
  const size_t first = name.find_first_of(kTrtexecSeparators);
  if (first == std::string::npos || target.has(target::kNoWildcards)) return name;
  return name.substr(0, first) + "*" + name.substr(name.find_last_of(kTrtexecSeparators) + 1);
}

std::string python_string(std::string_view text) {
  std::string escaped;
  for (const char c : text)
    escaped += c == '\n' ? "\\n" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return '"' + printable(escaped) + '"';
}

std::string engine_path(const BuildCommand& command) {
  return fs::path(command.model).replace_extension(".engine").string();
}

std::string for_trtexec(const BuildCommand& command) {
  std::string line = fmt::format("{} --onnx={}", command.target.release().is_rtx() ? "tensorrt_rtx" : "trtexec",
                                 shell_word(command.model.string()));
  if (std::ranges::none_of(command.other_flags,
                           [](const std::string& flag) { return flag.starts_with("--saveEngine"); }))
    line += " --saveEngine=" + shell_word(engine_path(command));
  for (const std::string& flag : command.other_flags) line += " " + shell_word(flag);
  const size_t count = command.target.has(target::kOneProfileOnly) ? 1 : command.profiles.size();
  for (size_t i = 0; i < count && !command.profiles[i].empty(); ++i)
    line += (count > 1 ? fmt::format(" --profile={} ", i) : " ") +
            trtexec_shapes(command.profiles[i], command.target);
  return line;
}

std::string for_polygraphy(const BuildCommand& command) {
  const auto path = [](const std::string& text) {
    return shell_word(text.starts_with('-') ? "./" + text : text);
  };
  std::string line = fmt::format("polygraphy convert {} --convert-to trt -o {}", path(command.model.string()),
                                 path(engine_path(command)));
  for (const Ranges& ranges : command.profiles) {
    for (const analysis::Point point : analysis::kPoints) {
      if (!ranges.empty()) line += fmt::format(" --trt-{}-shapes", kPointNames[point]);
      for (const Range& range : ranges)
        line += " " + shell_word(fmt::format("{}:[{}]", range.input, fmt::join(range.points[point], ",")));
    }
  }
  return line;
}

std::string for_python(const BuildCommand& command) {
  std::vector<std::string> lines;
  for (const Ranges& ranges : command.profiles) {
    if (ranges.empty()) return "# Every input is static, so the builder needs no profile.";
    lines.emplace_back("profile = builder.create_optimization_profile()");
    for (const auto& [input, points, holds_values] : ranges) {
      lines.push_back(fmt::format("profile.{}({}, min={}, opt={}, max={})",
                                  holds_values ? "set_shape_input" : "set_shape", python_string(input),
                                  points[0], points[1], points[2]));
    }
    lines.emplace_back("config.add_optimization_profile(profile)");
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string for_onnx_runtime(const BuildCommand& command) {
  std::vector<std::string> options;
  for (const analysis::Point point : analysis::kPoints) {
    std::vector<std::string> items;
    for (const Ranges& ranges : command.profiles) {
      for (const Range& range : ranges)
        items.push_back(fmt::format("{}:{}", range.input, fmt::join(range.points[point], "x")));
    }
    if (items.empty()) continue;
    options.push_back(fmt::format(R"("{}_profile_{}_shapes": {})",
                                  command.target.release().is_rtx() ? "nv" : "trt", kPointNames[point],
                                  python_string(fmt::format("{}", fmt::join(items, ",")))));
  }
  return fmt::format("{{{}}}", fmt::join(options, ", "));
}

}  // namespace

std::optional<std::string> spell(const BuildCommand& command, Tool tool) {
  switch (tool) {
    case Tool::Trtexec:
      if (command.target.has(target::kNoWildcards) && any_name_has(command, kTrtexecSeparators)) break;
      return for_trtexec(command);
    case Tool::Polygraphy: return for_polygraphy(command);
    case Tool::Python: return for_python(command);
    case Tool::OnnxRuntime:
      if (any_name_has(command, ",:")) break;
      return for_onnx_runtime(command);
  }
  return std::nullopt;
}

ShapeFlags shape_flags(const Ranges& ranges, const target::Target& target) {
  ShapeFlags flags;
  for (const analysis::Point point : analysis::kPoints) {
    for (const Range& range : ranges) {
      flags[point] += fmt::format("{}{}:{}", flags[point].empty() ? "" : ",", trtexec_name(range.input, target),
                                  fmt::join(range.points[point], "x"));
    }
  }
  return flags;
}

std::string trtexec_shapes(const Ranges& ranges, const target::Target& target) {
  if (ranges.empty()) return {};
  const auto [min, opt, max] = shape_flags(ranges, target);
  return fmt::format("--minShapes={} --optShapes={} --maxShapes={}", shell_word(min), shell_word(opt),
                     shell_word(max));
}

}  // namespace trtmend::profile
