// Turns Beast's request into the values that routing needs.
#pragma once

#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>

#include "http/routes.hpp"

namespace quadscope::http {

using http_request = boost::beast::http::request<boost::beast::http::string_body>;

/// The result refers to the memory of `request`.
request_header parse_request_header(const http_request& request);

/// Returns the token that a browser, which can't set Authorization, offers as a subprotocol; else an empty string.
std::string find_subprotocol_token(const request_header& header);

}  // namespace quadscope::http
