#pragma once

#include "common/tcp_socket.hpp"

namespace quadscope::http {

namespace asio = boost::asio;
using boost::system::error_code;
using common::tcp_socket;

}  // namespace quadscope::http
