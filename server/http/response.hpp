// An HTTP response, in terms that need no Beast.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "api/file_transfer.hpp"

namespace quadscope::http {

struct response {
    unsigned status = 200;
    std::string content_type = "application/json";
    std::shared_ptr<const std::string> owned_body;
    std::string_view body;  ///< Into `owned_body`, or static.
    std::vector<std::pair<std::string_view, std::string>> headers;
};

/// Returns the present time as the value of a Date header.
std::string format_http_date();

response make_text_response(unsigned status, std::shared_ptr<const std::string> text);
response make_error_response(unsigned status, std::string_view message);
response make_transfer_response(api::transfer_reply reply);

}  // namespace quadscope::http
