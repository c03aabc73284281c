// The project's JSON type. Include this instead of the library's header.
#pragma once

#include <nlohmann/json.hpp>

/// The library's destructor allocates a stack as large as the value, to avoid recursion, and so aborts the program when
/// memory is exhausted. This one allocates nothing. It recurses, which is safe since `parse_message` limits the depth.
template <>
inline void nlohmann::json::json_value::destroy(value_t type) {
    const auto destroy_member = []<class T>(T* member) {
        if (member == nullptr) return;
        std::destroy_at(member);
        std::allocator<T>().deallocate(member, 1);
    };
    if (type == value_t::object) destroy_member(object);
    if (type == value_t::array) destroy_member(array);
    if (type == value_t::string) destroy_member(string);
    if (type == value_t::binary) destroy_member(binary);
}

namespace quadscope::protocol {

using json = nlohmann::json;

}  // namespace quadscope::protocol
