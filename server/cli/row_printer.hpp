#pragma once

#include <string>
#include <vector>

#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::cli {

/// Prints objects as JSON lines or as CSV, and flushes each.
class row_printer {
public:
    /// In CSV, the `leading_columns` columns come first.
    row_printer(bool is_csv, std::vector<std::string> leading_columns)
        : is_csv_(is_csv), leading_columns_(std::move(leading_columns)) {}

    void print(const protocol::json& row);

private:
    bool is_csv_;
    std::vector<std::string> leading_columns_, columns_;
};

}  // namespace quadscope::cli
