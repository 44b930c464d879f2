#include "target/target.h"

#include <gtest/gtest.h>

#include "support/error.h"

namespace trtmend::target {
namespace {

TEST(Target, ReadsReleasesAsPeopleWriteThem) {
  const std::pair<const char*, const char*> cases[] = {{"8.6", "8.6"},           {"8.6.1.6", "8.6"},
                                                       {"v10.3.0", "10.3"},      {" TensorRT 10.10\r", "10.10"},
                                                       {"RTX-1.4", "rtx-1.4"},   {"'rtx1.7.1'", "rtx-1.7"},
                                                       {"jetpack-5.1.2", "8.5"}, {"JetPack 4.6", "8.0"},
                                                       {"jetpack-4.6.1", "8.2"}, {"DRIVE OS 6.0.8.1", "8.6"}};
  for (const auto& [typed, release] : cases) EXPECT_EQ(Target::parse(typed).release().name, release) << typed;
  for (const char* typed : {"", "7.2", "8", "8.3", "jetpack-9"})
    EXPECT_THROW(Target::parse(typed), Error) << typed;
}

TEST(Target, RtxFollowsItsCousinUnlessNamed) {
  EXPECT_TRUE(Target::parse("rtx-1.4").is_in("10.3+"));
  EXPECT_FALSE(Target::parse("rtx-1.4").is_in("10.3+ !rtx-1.4"));
  EXPECT_FALSE(Target::parse("rtx-1.4").is_in("8.0-10.2"));
  EXPECT_FALSE(Target::parse("11.4").is_in("rtx"));
  EXPECT_TRUE(Target::parse("10.2").is_in("8.0-10.2"));
}

}  // namespace
}  // namespace trtmend::target
