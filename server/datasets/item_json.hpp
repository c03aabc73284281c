// Items and ids as `items.set`, `items.update` and `items.remove` take them. Errors are thrown as request_error.
#pragma once

#include "datasets/dataset.hpp"
#include "protocol/rpc/param_reader.hpp"

namespace quadscope::datasets {

/// Reads the parameter `items`. Their coordinates are valid only after `normalize_items`.
dataset read_items(const protocol::param_reader& params);
/// Checks the coordinates of `items` and, if `is_geographic`, brings their longitudes within ±180.
dataset normalize_items(const dataset& items, bool is_geographic);
/// Reads the parameter `ids`.
std::vector<item_id> read_ids(const protocol::param_reader& params);

protocol::json items_to_json(const dataset& items);
protocol::json id_to_json(const id_view& id);

}  // namespace quadscope::datasets
