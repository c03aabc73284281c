#include "io/import/encoding.hpp"

#include <iconv.h>
#include <simdjson.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <format>
#include <memory>

#include "io/import/parse_error.hpp"
#include "io/text.hpp"

namespace quadscope::io {
namespace {

[[noreturn]] void throw_encoding_error(const std::string& reason) {
    error_hints hints{.options = {"encoding"}};
    for (const char* name : {"windows-1252", "utf-16", "cp949", "cp932", "gb18030", "big5", "windows-1251"})
        hints.choices.push_back({{"encoding", name}});
    throw_parse_error(reason + ". Save the file as UTF-8, or name its encoding with the option encoding, such as " +
                          "encoding=windows-1252, utf-16 or cp949",
                      hints);
}

}  // namespace

std::string to_utf8(std::string_view bytes, const std::string& encoding) {
    iconv_t descriptor = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(descriptor) == -1)
        throw_encoding_error(std::format("the encoding \"{}\" is unknown", truncate_for_message(encoding)));
    const std::unique_ptr<void, int (*)(iconv_t)> converter(descriptor, iconv_close);

    std::string text;
    std::array<char, 1U << 16U> block{};
    char* input = const_cast<char*>(bytes.data());  // iconv does not modify the input.
    std::size_t remaining_input = bytes.size();
    for (bool is_flushed = false; !is_flushed;) {
        char* output = block.data();
        std::size_t remaining_output = block.size();
        is_flushed = remaining_input == 0;  // Some converters buffer a character, in case a combining mark follows.
        const bool has_stopped =
            iconv(descriptor, is_flushed ? nullptr : &input, &remaining_input, &output, &remaining_output) == SIZE_MAX;
        const bool has_failed = has_stopped && errno != E2BIG;
        text.append(block.data(), output);
        if (has_failed)
            throw_encoding_error(std::format("line {} is not {}", get_line_number(text, text.size()), encoding));
    }
    return text;
}

void require_utf8(std::string_view bytes) {
    // Latin letters in UTF-16 are valid UTF-8 too, with a zero byte beside each.
    if (bytes.substr(0, 2).find('\0') != std::string_view::npos) throw_encoding_error("line 1 is not UTF-8 text");
    if (simdjson::validate_utf8(bytes)) return;
    std::size_t start = 0;
    for (std::size_t end = 0; start < bytes.size(); start = end + 1) {
        end = find_line_end(bytes, start);
        if (!simdjson::validate_utf8(bytes.substr(start, end - start))) break;
    }
    throw_encoding_error(std::format("line {} is not UTF-8 text", get_line_number(bytes, start)));
}

}  // namespace quadscope::io
