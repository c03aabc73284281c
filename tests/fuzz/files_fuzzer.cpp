// The input's first line holds the options, as in `format=csv&id=name`, and the rest is the file.
#include <zlib.h>

#include <boost/endian/conversion.hpp>

#include "checks.hpp"
#include "common/request_error.hpp"
#include "input.hpp"
#include "scenes/registry.hpp"
#include "test_server.hpp"

namespace quadscope::fuzz {
namespace {

/// Without this, nearly every mutated PNG would fail the checksum test.
void fix_checksums(std::string& png) {
    constexpr std::size_t signature_bytes = 8, field_bytes = 4;
    auto* bytes = reinterpret_cast<unsigned char*>(png.data());
    // A chunk is its data's length, its type, the data, and the checksum of those two.
    for (std::size_t chunk = signature_bytes; chunk + 3 * field_bytes <= png.size();) {
        const std::size_t checksummed_bytes = field_bytes + boost::endian::load_big_u32(bytes + chunk),
                          end = chunk + field_bytes + checksummed_bytes;
        if (end + field_bytes > png.size()) return;
        boost::endian::store_big_u32(bytes + end, crc32_z(0, bytes + chunk + field_bytes, checksummed_bytes));
        chunk = end + field_bytes;
    }
}

io::input_file parse_input(std::string_view input) {
    scenes::query_parameters params;
    for (auto query = take_until(input, '\n'); !query.empty();) {
        auto pair = take_until(query, '&');
        const std::string name(take_until(pair, '='));
        params[name] = pair;
    }
    io::input_file file{.bytes = std::string(input)};
    if (const auto name = params.extract("name")) file.name = name.mapped();
    if (const auto type = params.extract("type")) file.content_type = type.mapped();
    file.options = io::parse_read_options(params);
    if (io::detect_format(file) == io::file_format::png) fix_checksums(file.bytes);
    return file;
}

void exercise_scene(const scenes::scene_descriptor& descriptor, scenes::loaded_file& loaded) {
    expect(protocol::json::accept(protocol::to_text(loaded.report)), "the report must be JSON");
    const auto setup = rooms::configure_loaded_scene(loaded, rooms::get_default_settings(descriptor), small_quota);
    setup.instance->compute();
    // Enough ticks to advance a time series.
    setup.instance->advance(500);
    check_state(descriptor, *setup.instance->compute());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const scenes::scene_descriptor* descriptor = nullptr;
    scenes::loaded_file loaded{};
    try {
        auto file = parse_input(as_text(data, size));
        descriptor = &scenes::find_scene_for_file(file);
        loaded = descriptor->load_file(std::move(file), small_quota);
    } catch (const common::request_error& error) {
        const auto reply = api::make_error_reply(error);
        expect(reply.status == 400 || reply.status == 413, "the status of a rejected file must be 400 or 413",
               error.what());
        expect(protocol::json::accept(*reply.file.bytes), "the error response must be JSON", *reply.file.bytes);
        return 0;
    }
    exercise_scene(*descriptor, loaded);
    return 0;
}

}  // namespace quadscope::fuzz
