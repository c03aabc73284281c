// The input is a frame of any scene. A frame that decodes must round-trip through the encoder.
#include "checks.hpp"
#include "protocol/frames/any_frame.hpp"

namespace quadscope::fuzz {
namespace {

protocol::bytes encode_any(const protocol::any_frame& frame) {
    return std::visit([](const auto& body) { return protocol::encode(body); }, frame);
}

void check_round_trip(protocol::scene_id scene, const protocol::any_frame& frame) {
    const auto body = encode_any(frame);
    const auto decoded = protocol::decode_body(scene, body);
    expect(encode_any(decoded) == body, "a frame must encode to the same bytes again");
    const bool has_nan = decoded != protocol::any_frame(decoded);
    expect(has_nan || decoded == frame, "a frame must decode to the same values again");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::span message(data, size);
    protocol::frame_header header;
    protocol::any_frame frame;
    try {
        header = protocol::decode_header(message);
        frame = protocol::decode_body(header.scene, message.subspan(sizeof header));
    } catch (const protocol::bad_frame&) {
        return 0;
    }
    check_round_trip(header.scene, frame);
    return 0;
}

}  // namespace quadscope::fuzz
