#pragma once

namespace troupe::cli {

/// Running out of memory is normally an error for one request. It can also happen where nothing can
/// catch it, such as in a destructor or within CAF. From this call on, the program then says so and
/// exits with a failure, and does not abort.
void exit_with_message_if_memory_runs_out();

}  // namespace troupe::cli
