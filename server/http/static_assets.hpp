#pragma once

#include <span>
#include <string_view>

namespace quadscope::http {

/// A file of the page, embedded in the executable.
struct static_asset {
    std::string_view name, etag, plain, gzipped;
};

std::span<const static_asset> list_static_assets();

}  // namespace quadscope::http
