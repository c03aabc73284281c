#include "io/read_items.hpp"

#include "io/import/encoding.hpp"
#include "io/import/formats.hpp"
#include "io/text.hpp"

namespace quadscope::io {
namespace {

/// Without this check, these formats would be reported as an encoding error.
void reject_binary_formats(std::string_view bytes) {
    constexpr std::pair<std::string_view, const char*> signatures[] = {
        {"\x89PNG", "the file is a PNG image, which holds no items. For heights, give the option format=png"},
        {"PK\x03\x04", "the file is a workbook or a ZIP archive. Save it as CSV, or unpack it"},
        {"\xd0\xcf\x11\xe0", "the file is a workbook. Save it as CSV"},
        {"\x1f\x8b", "the file is compressed with gzip. Unpack it first"}};
    for (const auto& [start, message] : signatures)
        if (bytes.starts_with(start)) throw_parse_error(message);
}

}  // namespace

file_items read_items(const input_file& file, std::int64_t max_items, unsigned threads) {
    const file_format format = detect_format(file);
    if (format == file_format::png)
        throw_parse_error("a PNG holds heights, not items. Items come from CSV, GeoJSON or JSON");
    reject_binary_formats(file.bytes);

    std::string converted;
    std::string_view text = file.bytes;
    if (const auto& encoding = file.options.encoding; encoding && !equals_ignore_case(*encoding, "utf-8")) {
        converted = to_utf8(text, *encoding);
        text = converted;
    }
    constexpr std::string_view byte_order_mark = "\ufeff";
    while (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    if (trim(text).empty()) throw_parse_error("the file is empty");

    const read_job job{.text = text, .options = file.options, .max_items = max_items, .threads = threads};
    return format == file_format::csv ? read_csv(job) : read_json(job);
}

}  // namespace quadscope::io
