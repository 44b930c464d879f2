#include "target/target.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace trtmend::target {
namespace {

// From NVIDIA's JetPack pages and DRIVE OS release notes, and for DeepStream (x86) from third-party guides.
constexpr Platform kPlatforms[] = {
    {"jetpack-4.6", "8.0"},     {"jetpack-4.6.1", "8.2"},    {"jetpack-4.6.x", "8.2"},
    {"jetpack-5.0", "8.4"},     {"jetpack-5.0.x", "8.4"},    {"jetpack-5.1", "8.5"},
    {"jetpack-5.1.x", "8.5"},   {"jetpack-6.0", "8.6"},      {"jetpack-6.1", "10.3"},
    {"jetpack-6.2", "10.3"},    {"jetpack-6.2.x", "10.3"},   {"jetpack-7.1", "10.13"},
    {"jetpack-7.2", "10.16"},   {"driveos-6.0.6", "8.5"},    {"driveos-6.0.7", "8.6"},
    {"driveos-6.0.8", "8.6"},   {"driveos-6.0.8.x", "8.6"},  {"driveos-6.0.9", "8.6"},
    {"driveos-6.0.9.x", "8.6"}, {"driveos-7.0.3", "10.10"},  {"deepstream-6.0", "8.0"},
    {"deepstream-6.1", "8.2"},  {"deepstream-6.1.1", "8.4"}, {"deepstream-6.2", "8.5"},
    {"deepstream-6.3", "8.5"},  {"deepstream-6.4", "8.6"},   {"deepstream-7.0", "8.6"},
    {"deepstream-7.1", "10.3"}, {"deepstream-8.0", "10.13"}, {"deepstream-9.0", "10.14"},
};

/// "TensorRT-RTX v1.4.0" is the family "rtx-" and the version "1.4.0".
std::pair<std::string, std::string> family_and_version(std::string_view text) {
  const std::string typed = lower_case(trim(text, " \t\r\n'\""));
  const size_t digits = std::min(typed.find_first_of("0123456789"), typed.size());
  std::string family = typed.substr(0, digits);
  std::erase_if(family, [](char c) { return c == ' ' || c == '-' || c == '_'; });
  if (family.ends_with('v')) family.pop_back();
  for (const std::string_view product : {"tensorrt", "trt"}) {
    if (family.starts_with(product)) family.erase(0, product.size());
  }
  if (family == "jp") family = "jetpack";
  return {family.empty() ? family : family + "-", typed.substr(digits)};
}

std::string_view release_of_platform(const std::string& name) {
  for (const std::string& candidate : {name, name.substr(0, name.rfind('.')) + ".x"}) {
    const auto* found = std::ranges::find(kPlatforms, candidate, &Platform::name);
    if (found != std::end(kPlatforms)) return found->release;
  }
  return {};
}

}  // namespace

std::span<const Platform> platforms() { return kPlatforms; }

Target Target::parse(std::string_view text) {
  const auto [family, version] = family_and_version(text);
  const std::string minor_release = family + version.substr(0, version.find('.', version.find('.') + 1));
  const std::string_view shipped = release_of_platform(family + version);
  const auto* found = std::ranges::find(kReleases, shipped.empty() ? minor_release : shipped, &Release::name);
  if (found != kReleases.end()) return Target(found - kReleases.begin());

  if (family == "all-") fail("only `trtmend check` takes --target all; choose one release here");

  std::vector<std::string_view> names;
  for (const Release& release : kReleases) names.push_back(release.name);
  for (const Platform& platform : kPlatforms) names.push_back(platform.name);
  const auto guess = nearest(family + version, names);
  fail(
      "unknown target {}{}. Give a release from {} to {}, from {} to {}, or a platform such as jetpack-5.1.2; "
      "`trtmend targets` lists them",
      code(text), guess ? fmt::format(" (the nearest is {})", *guess) : "", kReleases.front().name,
      newest().release().name, kReleases[newest().index_ + 1].name, kReleases.back().name);
}

Target Target::newest() {
  return Target(std::ranges::find_if(kReleases, &Release::is_rtx) - kReleases.begin() - 1);
}

std::vector<Target> Target::all() {
  std::vector<Target> targets;
  for (size_t i = 0; i < kReleases.size(); ++i) targets.push_back(Target(i));
  return targets;
}

std::string Target::title() const {
  return release().is_rtx() ? fmt::format("TensorRT-RTX {}", release().name.substr(4))
                            : fmt::format("TensorRT {}", release().name);
}

std::string describe(const Evidence& evidence) {
  switch (evidence.kind) {
    case Evidence::Kind::Observed: return fmt::format("predicted from what was observed on {}", evidence.where);
    case Evidence::Kind::Source:
      return fmt::format("predicted from TensorRT's open source ({})", evidence.where);
    case Evidence::Kind::Docs: return fmt::format("predicted from the documentation ({})", evidence.where);
    case Evidence::Kind::Report: return fmt::format("predicted from public reports ({})", evidence.where);
  }
  return {};
}

}  // namespace trtmend::target
