#include "rooms/command.hpp"

#include <gtest/gtest.h>

#include <set>

#include "support/backend.hpp"
#include "support/scene_state.hpp"

namespace command_test {

using namespace quadscope;
using namespace quadscope::rooms;

class test_room {
public:
    json apply(command change) { return support::apply_command(server_, *room_, std::move(change)); }
    json apply(std::string_view method, const char* params) { return apply(read_command(method, json::parse(params))); }
    std::string serialize() const { return support::serialize_room(*room_); }
    json get_parameter(const char* name) const { return room_->get_snapshot()->settings->params[name]; }

private:
    api::local_backend server_{support::make_simulation_factory("points"), 1, {}};
    std::shared_ptr<local_room> room_ = server_.registry.find("main");
};

commands::load_file make_upload(std::string csv, scenes::query_parameters options = {}) {
    return {std::move(csv), "text/csv", std::move(options)};
}

TEST(command, gives_the_same_states_after_serialization) {
    std::vector<command> changes;
    for (const auto& [method, params] : std::initializer_list<std::pair<const char*, const char*>>{
             {"sim.pause", "{}"},
             {"scene.set", R"({"scene": "boxes", "params": {"count": 20}})"},
             {"params.set", R"({"capacity": 2})"},
             {"sim.step", R"({"ticks": 7})"},
             {"query.set", R"({"box": [0, 0, 9, 9]})"},
             {"query.set", R"({"point": [1, 2], "k": 3})"},
             {"query.set", R"({"tour": true})"},
             {"sim.resume", "{}"},
             {"sim.step", "{}"},
             {"sim.reset", "{}"},
             {"scene.set", R"({"scene": "terrain", "params": {"size": 17}})"},
             {"camera.set", R"({"position": [0, 9, 0], "target": [8, 0, 8]})"},
             {"items.set",
              R"({"items": [{"id": "a", "x": 190, "y": 0.1}, {"id": 2, "x": 3, "y": 4}], "geographic": true})"},
             {"items.update", R"({"items": [{"id": "b", "box": [170, 0, -170, 1]}]})"},
             {"items.remove", R"({"ids": ["a", 2]})"},
         }) {
        changes.push_back(read_command(method, json::parse(params)));
    }
    changes.emplace_back(make_upload("id,x,y,t\n\xe9,1,2,0\n\xe9,3,4,9\n", {{"time", "t"}, {"encoding", "latin1"}}));
    changes.push_back(read_command("sim.seek", {{"time", 9}}));

    test_room original, replica;
    std::set<std::size_t> command_types;
    for (const auto& change : changes) {
        const auto stored = json::from_cbor(json::to_cbor(serialize_command(change)));
        SCOPED_TRACE(stored["method"]);
        const auto state_before = original.serialize();
        EXPECT_EQ(original.apply(change),
                  replica.apply(read_command(stored["method"].get<std::string>(), stored["params"])));
        EXPECT_EQ(original.serialize(), replica.serialize());
        EXPECT_NE(original.serialize(), state_before);
        command_types.insert(change.index());
    }
    EXPECT_EQ(command_types.size(), std::variant_size_v<command>);
}

TEST(command, adapts_max_depth_to_outliers_unless_a_user_has_set_it) {
    constexpr int default_max_depth = 16;
    const auto update = read_command("items.update", json::parse(R"({"items": [{"id": 0, "x": 0, "y": 0},
        {"id": 1, "x": 1, "y": 1}, {"id": 2, "x": 2, "y": 2}, {"id": 3, "x": 3, "y": 3}, {"id": 4, "x": 1e6, "y": 0}]})"));
    for (const auto& change : {update, command(make_upload("x,y\n0,0\n1,1\n2,2\n3,3\n1e6,0\n"))}) {
        for (const bool is_set_by_user : {false, true}) {
            test_room room;
            room.apply("scene.set", R"({"scene": "data"})");
            if (is_set_by_user) room.apply(commands::set_params{{{"max_depth", default_max_depth}}});
            room.apply(change);
            EXPECT_EQ(room.get_parameter("max_depth") == default_max_depth, is_set_by_user);
        }
    }
}

}  // namespace command_test
