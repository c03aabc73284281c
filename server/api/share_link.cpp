#include "api/share_link.hpp"

#include <qrcodegen/qrcodegen.hpp>

namespace quadscope::api {
namespace {

std::vector<std::string> encode_qr_rows(const std::string& text) {
    const auto code = qrcodegen::QrCode::encodeText(text.c_str(), qrcodegen::QrCode::Ecc::MEDIUM);
    std::vector<std::string> rows(static_cast<std::size_t>(code.getSize()));
    for (int y = 0; y < code.getSize(); ++y) {
        for (int x = 0; x < code.getSize(); ++x) rows[static_cast<std::size_t>(y)] += code.getModule(x, y) ? '1' : '0';
    }
    return rows;
}

}  // namespace

protocol::json create_share_link(const auth::access_policy& access, const server_address_info& server,
                                 const std::optional<common::server_url>& page_url, const std::string& room,
                                 const std::string& watch_token) {
    auto link = access.get_options().public_url.value_or(page_url.value_or(server.local_url));
    const char* reach = "network";
    if (link.server.is_loopback && !access.get_options().public_url) {
        if (server.is_in_container && !access.get_options().is_bound_to_loopback) {
            reach = "container";
        } else if (const auto address = server.find_network_address()) {
            link = server.local_url;
            link.server.host = *address;
        } else {
            reach = "loopback";
        }
    }
    link.room = room;
    link.token = watch_token;
    return {{"url", link.to_string()}, {"qr", encode_qr_rows(link.to_string())}, {"reach", reach}};
}

}  // namespace quadscope::api
