// What only some scenes can do. A scene or its state returns each capability that it has, and null for the others.
// Errors are thrown as request_error, before anything has changed.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "datasets/id_lookup.hpp"
#include "protocol/rpc/param_reader.hpp"
#include "queries/queryable.hpp"

namespace quadscope::scenes {

/// A file that a scene serves over HTTP.
struct served_file {
    std::string content_type;
    std::string etag;  ///< Includes the quotes. Empty if the file should not be cached.
    std::shared_ptr<const std::string> bytes;
};

using query_parameters = std::map<std::string, std::string>;

/// A state whose descriptor has `file_names`.
class exportable {
public:
    /// Returns the file for `GET /name`. May be slow.
    virtual served_file export_file(std::string_view name, const query_parameters& params) const = 0;

protected:
    ~exportable() = default;
};

/// A scene that runs a query on each tick.
class query_control {
public:
    /// Pins the query to `shape`. If `shape` is empty, the scene's default query applies.
    virtual void set_query(const std::optional<queries::query_shape>& shape) = 0;

protected:
    ~query_control() = default;
};

/// A scene that holds a user's items.
class item_editor {
public:
    /// `items` are normalized, and `lookup` is of their ids.
    virtual void replace_items(const datasets::dataset& items, datasets::id_lookup lookup) = 0;
    /// Adds or moves each item of `changes`, whose ids are unique.
    virtual void update_items(const datasets::dataset& changes) = 0;
    /// Returns the number of removed items.
    virtual std::size_t remove_items(std::vector<datasets::item_id> removed_ids) = 0;

protected:
    ~item_editor() = default;
};

/// A scene whose descriptor has `methods`.
class call_receiver {
public:
    /// `params` match the method's definition in the call schema. Returns the members that the result has beside
    /// `tick`.
    virtual protocol::json apply_call(std::string_view method, const protocol::param_reader& params) = 0;

protected:
    ~call_receiver() = default;
};

}  // namespace quadscope::scenes
