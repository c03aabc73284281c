#include "http/peer_user.hpp"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <span>

namespace quadscope::http {
namespace {

/// In a user namespace, all users from outside it appear under the overflow id.
bool is_ambiguous_uid(uid_t uid) {
    uid_t overflow_uid = 0, first_inside = 0, first_outside = 0, mapped_count = 0;
    std::ifstream("/proc/sys/kernel/overflowuid") >> overflow_uid;
    std::ifstream("/proc/self/uid_map") >> first_inside >> first_outside >> mapped_count;
    return uid == overflow_uid && mapped_count != std::numeric_limits<uid_t>::max();
}

void copy_address(const asio::ip::address& address, std::span<__be32, 4> target) {
    const auto copy_bytes = [&](const auto& bytes) { std::memcpy(target.data(), bytes.data(), bytes.size()); };
    address.is_v4() ? copy_bytes(address.to_v4().to_bytes()) : copy_bytes(address.to_v6().to_bytes());
}

}  // namespace

peer_user_lookup::peer_user_lookup(asio::io_context& context)
    : netlink_(context, asio::generic::raw_protocol(AF_NETLINK, NETLINK_SOCK_DIAG)) {
    // The kernel answers within the call that sends the request.
    netlink_.non_blocking(true);
    if (!is_ambiguous_uid(geteuid())) server_uid_ = geteuid();
}

bool peer_user_lookup::is_server_user(const asio::ip::tcp::endpoint& peer, const asio::ip::tcp::endpoint& local) {
    struct {
        nlmsghdr header;
        inet_diag_req_v2 body;
    } request{{.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
              {.sdiag_family = static_cast<__u8>(peer.protocol().family()),
               .sdiag_protocol = IPPROTO_TCP,
               .idiag_states = ~0U,
               .id = {.idiag_sport = htons(peer.port()),
                      .idiag_dport = htons(local.port()),
                      .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
    copy_address(peer.address(), request.body.id.idiag_src);
    copy_address(local.address(), request.body.id.idiag_dst);
    // Attributes follow the body. They are cut off, which discards them.
    struct {
        nlmsghdr header;
        inet_diag_msg body;
    } response{};
    const auto descriptor = netlink_.native_handle();
    if (send(descriptor, &request, sizeof request, 0) != sizeof request) return false;
    if (recv(descriptor, &response, sizeof response, 0) != sizeof response) return false;
    const auto& socket = response.body;
    // A socket that its owner has closed has no inode and can have uid 0. If it is gone, a listener may match instead.
    if (response.header.nlmsg_type != SOCK_DIAG_BY_FAMILY || socket.idiag_inode == 0 ||
        socket.idiag_state == TCP_LISTEN) {
        return false;
    }
    return socket.idiag_uid == 0 || socket.idiag_uid == server_uid_;
}

}  // namespace quadscope::http
