#include "cli/row_printer.hpp"

#include <algorithm>

#include "cli/terminal.hpp"
#include "protocol/rpc/text_format.hpp"

namespace quadscope::cli {

// Cells are numbers, or names that the server declared, so none needs quoting.
void row_printer::print(const protocol::json& row) {
    if (!is_csv_) return print_line(protocol::to_text(row));
    auto columns = leading_columns_;
    for (auto cell = row.begin(); cell != row.end(); ++cell) {
        if (std::ranges::find(leading_columns_, cell.key()) == leading_columns_.end()) columns.push_back(cell.key());
    }
    if (columns != columns_) print_line(protocol::join_values(columns_ = columns, ","));
    std::vector<std::string> cells;
    for (const auto& column : columns_) {
        const auto& value = row.at(column);
        cells.push_back(value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump());
    }
    print_line(protocol::join_values(cells, ","));
}

}  // namespace quadscope::cli
