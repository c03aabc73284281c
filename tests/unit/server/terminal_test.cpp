#include "cli/terminal.hpp"

#include <gtest/gtest.h>

#include "protocol/rpc/json_rpc.hpp"

namespace terminal_test {

using quadscope::cli::to_printable;
using quadscope::protocol::json;

TEST(printable_text, has_no_control_character_but_the_line_feed) {
    EXPECT_EQ(to_printable("\x1b[2J \u009b \x7f\r\n"), "\\u001b[2J \\u009b \\u007f\\u000d\n");
}

TEST(printable_text, keeps_valid_characters_and_replaces_invalid_bytes) {
    EXPECT_EQ(to_printable("30\u00b0 \uc11c\uc6b8 \x9b"), "30\u00b0 \uc11c\uc6b8 \ufffd");
}

TEST(printable_text, preserves_the_value_of_json) {
    const json ids{"\u009b", "\\\x7f", "a\nb"};
    EXPECT_EQ(json::parse(to_printable(ids.dump(2))), ids);
}

}  // namespace terminal_test
