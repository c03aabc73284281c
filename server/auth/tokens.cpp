#include "auth/tokens.hpp"

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <array>
#include <format>
#include <system_error>
#include <vector>

namespace quadscope::auth {
namespace {

std::array<unsigned char, SHA256_DIGEST_LENGTH> compute_sha256(std::string_view text) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
    if (SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), hash.data()) == nullptr) {
        throw std::runtime_error("SHA-256 is not available");
    }
    return hash;
}

}  // namespace

std::string generate_token(std::size_t bytes) {
    std::vector<unsigned char> random(bytes);
    if (getentropy(random.data(), random.size()) != 0) {
        throw std::system_error(errno, std::generic_category(), "getentropy failed");
    }
    std::string token;
    for (const unsigned char byte : random) token += std::format("{:02x}", byte);
    return token;
}

bool matches_secret(std::string_view token, std::string_view secret) {
    if (token.empty()) return false;
    return CRYPTO_memcmp(compute_sha256(token).data(), compute_sha256(secret).data(), SHA256_DIGEST_LENGTH) == 0;
}

}  // namespace quadscope::auth
