#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include <hwy/targets.h>

namespace quadscope::point_test_support {

/// Restricts the library to one instruction set for the lifetime of this object.
class scoped_simd_target {
public:
    explicit scoped_simd_target(std::int64_t target) { hwy::SetSupportedTargetsForTest(target); }
    scoped_simd_target(const scoped_simd_target&) = delete;
    scoped_simd_target& operator=(const scoped_simd_target&) = delete;
    ~scoped_simd_target() { hwy::SetSupportedTargetsForTest(0); }
};

template <class Action>
std::string capture_error_message(Action action) {
    try {
        action();
    } catch (const std::invalid_argument& error) {
        return error.what();
    }
    return "no error";
}

}  // namespace quadscope::point_test_support
