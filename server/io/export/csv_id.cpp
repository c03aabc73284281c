#include "io/export/csv_id.hpp"

#include "io/spreadsheet_text.hpp"

namespace quadscope::io {

void append_csv_id(std::string& out, const datasets::id_view& id) {
    if (const auto* number = std::get_if<std::int64_t>(&id)) {
        if (needs_apostrophe(std::to_string(std::abs(*number)))) out += '\'';
        out += std::to_string(*number);
        return;
    }
    const auto text = std::get<std::string_view>(id);
    const bool is_quoted = text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
    if (is_quoted) out += '"';
    if (needs_apostrophe(text)) out += '\'';
    for (const char character : text) out.append(character == '"' ? 2 : 1, character);
    if (is_quoted) out += '"';
}

}  // namespace quadscope::io
