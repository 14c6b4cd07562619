#pragma once

#include <stdexcept>

namespace booth {

/// Ends the program with status 1. The message names the cause and the fix.
struct Fault : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A fault in the command line, which ends the program with status 2.
struct UsageFault : Fault {
    using Fault::Fault;
};

}  // namespace booth
