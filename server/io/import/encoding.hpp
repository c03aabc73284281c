// Conversion to and validation of UTF-8. Each function throws a request_error that names the option `encoding`.
#pragma once

#include <string>
#include <string_view>

namespace quadscope::io {

std::string to_utf8(std::string_view bytes, const std::string& encoding);

void require_utf8(std::string_view bytes);

}  // namespace quadscope::io
