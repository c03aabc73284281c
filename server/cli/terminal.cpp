#include "cli/terminal.hpp"

#include <format>
#include <print>
#include <system_error>

#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::cli {

std::string to_printable(const std::string& text) {
    const std::string valid = protocol::json::parse(protocol::to_text(text));
    std::string escaped;
    for (std::size_t index = 0; index < valid.size(); ++index) {
        const auto byte = static_cast<unsigned char>(valid[index]);
        if (byte == 0xc2 && static_cast<unsigned char>(valid[index + 1]) < 0xa0) {
            escaped += std::format("\\u{:04x}", static_cast<unsigned char>(valid[++index]));
        } else if ((byte < 0x20 && byte != '\n') || byte == 0x7f) {
            escaped += std::format("\\u{:04x}", byte);
        } else {
            escaped += valid[index];
        }
    }
    return escaped;
}

void print_line(const std::string& line) {
    std::println("{}", line);
    if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "can't write the output");
}

void print_notice(const std::string& text) {
    std::println(stderr, "quadscope: {}", to_printable(text));
}

}  // namespace quadscope::cli
