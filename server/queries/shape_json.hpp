// JSON conversion of boxes, circles and nearest queries. Errors are thrown as request_error.
#pragma once

#include "protocol/rpc/param_reader.hpp"
#include "queries/query_shape.hpp"

namespace quadscope::queries {

/// Reads the parameters `box`, or `center` and `radius`, or `point` and `k`, which the call schema has accepted. A box
/// may have x0 > x1, which `check_shape` rejects unless the room is geographic.
query_shape read_query_shape(const protocol::param_reader& params);
/// Validates and reads the parameter `name`, a query in the form of `shape_to_json`.
query_shape read_query_shape(const protocol::param_reader& params, std::string_view name);

/// Validates and reads the parameter `name`, a box with x0 <= x1.
box<double> read_box(const protocol::param_reader& params, std::string_view name);

/// Throws for a box with x0 > x1 unless `is_geographic`, and for a latitude outside ±90 if it is. `name` is the box's
/// parameter name in the message.
void check_shape(const query_shape& shape, bool is_geographic, std::string_view name = "box");

protocol::json shape_to_json(const query_shape& shape);

}  // namespace quadscope::queries
