#pragma once

#include "tests/simulation/script.hpp"

namespace troupe::simulation {

/// Has a scripted request served by a workflow, with `depth - 1` others nested in it.
Request as_workflow(Request request = {}, int depth = 1);

/// Null unless the request was made by `as_workflow`. Its data are those of its script.
///
/// Segment 3 of "x" has the children "x/3a", which gives the data, and "x/3b" beside it. An odd
/// segment then has "x/3c", on the model "m1". If a child fails, a script with `retries` tries
/// "x/3r", and one that `says_finished` fails in its own words.
Workflow scripted_workflow(Ledger& ledger, const Request& request, std::shared_ptr<void> work);

}  // namespace troupe::simulation
