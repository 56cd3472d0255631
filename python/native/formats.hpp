#pragma once

#include "python/native/convert.hpp"

namespace troupe::python {

/// Adds the functions that write a Python `Transcript` as text, subtitles, JSON or RTTM.
void bind_formats(nb::module_& module);

}  // namespace troupe::python
