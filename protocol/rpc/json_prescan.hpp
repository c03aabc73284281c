#pragma once

#include <cstddef>
#include <string_view>

namespace quadscope::protocol {

struct json_prescan {
    std::size_t depth = 0;
    std::size_t element_count = 0;  ///< Of the outermost array, if the text is one with more than one element.
    std::size_t value_count = 0;    ///< Upper bound on the number of nested values.
};

/// Measures JSON text without parsing it, so that text over a limit is rejected quickly. Does not validate `text`.
json_prescan prescan_json(std::string_view text);

}  // namespace quadscope::protocol
