#include "protocol/frames/frame_header.hpp"

#include <chrono>

#include "protocol/frames/bit_stream.hpp"

namespace quadscope::protocol {

double get_wall_clock_ms() {
    return std::chrono::duration<double, std::milli>(std::chrono::system_clock::now().time_since_epoch()).count();
}

frame_header decode_header(std::span<const std::uint8_t> message) {
    const auto header = bit_reader(message).read_fixed<frame_header>();
    if (header.version != frame_header{}.version) throw bad_frame("the frame has an unknown version");
    return header;
}

}  // namespace quadscope::protocol
