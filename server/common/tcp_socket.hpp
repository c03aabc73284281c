#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

namespace quadscope::common {

namespace asio = boost::asio;
using boost::system::error_code;

/// Each socket stays on one thread. Naming the executor's type saves a type-erased call on every operation.
using tcp_socket = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;

}  // namespace quadscope::common
