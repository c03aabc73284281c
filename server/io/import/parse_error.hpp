// Throws request_error without requiring the JSON library's headers in the caller.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/read_items.hpp"

namespace quadscope::io {

using option_values = std::map<std::string, std::string>;

struct error_hints {
    std::vector<std::string> options;  ///< The names of the options that can resolve the error.
    std::vector<option_values> choices;
    const table_preview* preview = nullptr;
    const read_report* rejections = nullptr;
};

[[noreturn]] void throw_parse_error(const std::string& message, const error_hints& hints = {});

}  // namespace quadscope::io
