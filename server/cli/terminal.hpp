#pragma once

#include <string>

namespace quadscope::cli {

/// Text from a file or a server, as valid UTF-8 with no control character but the line feed. JSON keeps its value.
std::string to_printable(const std::string& text);

/// To standard output, flushed. Throws std::system_error.
void print_line(const std::string& line);

/// To standard error, made printable, after the program's name.
void print_notice(const std::string& text);

}  // namespace quadscope::cli
