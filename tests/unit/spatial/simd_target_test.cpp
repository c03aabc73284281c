#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <string_view>

#if HWY_ARCH_ARM_A64
// HWY_DISABLED_TARGETS is the same for the whole project, so the library has the targets that this file has.
TEST(simd_target, is_neon_on_arm64) {
    const std::string_view best_target = hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
    EXPECT_TRUE(best_target.starts_with("NEON")) << best_target;
}
#endif
