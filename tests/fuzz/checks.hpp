// Invariants for all inputs. A failed check aborts, so that libFuzzer saves the input.
#pragma once

#include "scenes/scene.hpp"

namespace quadscope::fuzz {

void expect(bool condition, std::string_view invariant, std::string_view details = {});

/// A reply, a batch of them or a notification: JSON, and no internal error.
void check_reply(std::string_view text);

/// Reads the state in the ways that viewers can: its JSON must parse, and its frames decode.
void check_state(const scenes::scene_descriptor& descriptor, const scenes::scene_state& state);

}  // namespace quadscope::fuzz
