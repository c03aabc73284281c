#include "http/response.hpp"

#include <chrono>
#include <format>

namespace quadscope::http {

std::string format_http_date() {
    const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    return std::format("{:%a, %d %b %Y %T} GMT", now);
}

response make_text_response(unsigned status, std::shared_ptr<const std::string> text) {
    const std::string_view body = *text;
    return {.status = status, .owned_body = std::move(text), .body = body, .headers = {{"Cache-Control", "no-store"}}};
}

response make_error_response(unsigned status, std::string_view message) {
    return make_transfer_response(api::make_error_reply(status, message));
}

response make_transfer_response(api::transfer_reply reply) {
    auto result = make_text_response(reply.status, std::move(reply.file.bytes));
    result.content_type = std::move(reply.file.content_type);
    if (!reply.file.etag.empty()) result.headers = {{"ETag", reply.file.etag}, {"Cache-Control", "private, no-cache"}};
    if (reply.status == 401) result.headers.emplace_back("WWW-Authenticate", "Bearer");
    return result;
}

}  // namespace quadscope::http
