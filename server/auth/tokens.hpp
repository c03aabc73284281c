#pragma once

#include <string>
#include <string_view>

namespace quadscope::auth {

inline constexpr std::size_t max_token_bytes = 256;

/// Returns `bytes` random bytes from getentropy(), in hex.
std::string generate_token(std::size_t bytes = 16);

/// Compares in constant time, which does not leak the length of `secret` either. An empty `token` never matches.
bool matches_secret(std::string_view token, std::string_view secret);

}  // namespace quadscope::auth
