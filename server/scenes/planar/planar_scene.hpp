// Base class of the 2D scenes: the clock, the query and the tree parameters.
#pragma once

#include "scenes/planar/planar_files.hpp"
#include "scenes/planar/planar_state.hpp"

namespace quadscope::scenes::planar {

class planar_scene : public scene, public query_control {
public:
    explicit planar_scene(const playback_state& playback) : playback_(playback) {}

    void configure(const json& params) override;
    void reset() override;
    void advance(std::uint64_t ticks) override { playback_.clock.advance(ticks); }
    query_control* get_query_control() override { return this; }
    void set_query(const std::optional<query_shape>& shape) override;

protected:
    virtual bool is_geographic() const { return false; }
    /// Returns the pinned query or else `default_box`. Empty if the parameter `query` is false.
    std::optional<query_shape> get_query_or_default(const box<double>& default_box) const;

    playback_state playback_;

private:
    bool is_query_enabled_ = true;
};

/// The parameters `capacity`, `max_depth` and `query`.
std::vector<parameter> make_tree_parameters(std::int64_t capacity, const integer_param& max_depth);
/// The same parameters, preceded by `count`.
std::vector<parameter> make_tree_parameters(std::string_view count_label, integer_param count, std::int64_t max_depth);

}  // namespace quadscope::scenes::planar
