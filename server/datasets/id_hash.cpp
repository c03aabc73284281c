#include "datasets/id_hash.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <random>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace quadscope::datasets {

std::uint32_t id_hash(std::string_view bytes) {
    static const auto secret = [] {
        std::random_device source;
        std::array<std::uint32_t, XXH3_SECRET_DEFAULT_SIZE / 4> words;
        std::ranges::generate(words, std::ref(source));
        return words;
    }();
    return static_cast<std::uint32_t>(XXH3_64bits_withSecret(bytes.data(), bytes.size(), secret.data(), sizeof secret));
}

}  // namespace quadscope::datasets
