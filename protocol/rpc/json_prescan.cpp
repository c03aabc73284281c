#include "protocol/rpc/json_prescan.hpp"

#include <algorithm>

namespace quadscope::protocol {

// The parser's own hook for this takes quadratic time on an array of objects.
json_prescan prescan_json(std::string_view text) {
    std::size_t depth = 0, max_depth = 0, comma_count = 0, value_count = 0;
    bool in_string = false, is_array = false;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const char character = text[index];
        if (character == '"') {
            in_string = !in_string;
        } else if (in_string) {
            if (character == '\\') ++index;
        } else if (character == '[' || character == '{') {
            if (depth == 0) is_array = character == '[';
            ++value_count;
            max_depth = std::max(max_depth, ++depth);
        } else if ((character == ']' || character == '}') && depth > 0) {
            --depth;
        } else if (character == ',') {
            ++value_count;
            if (depth == 1 && is_array) ++comma_count;
        }
    }
    return {max_depth, comma_count == 0 ? 0 : comma_count + 1, value_count};
}

}  // namespace quadscope::protocol
