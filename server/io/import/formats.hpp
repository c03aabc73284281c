// A reader for each text format. The text is not empty, and has no byte order mark.
#pragma once

#include "io/import/chunked_reader.hpp"

namespace quadscope::io {

file_items read_csv(const read_job& job);

/// GeoJSON or JSON rows, whichever the text holds.
file_items read_json(const read_job& job);

}  // namespace quadscope::io
