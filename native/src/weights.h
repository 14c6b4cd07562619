// What a GGUF file's header can tell, long before 20 GB would have loaded. Each check throws a Fault.
#pragma once

#include <string>

namespace booth {

/// The file is a whole GGUF file, and not the target-only model.
void check_weights(const std::string& path);

/// The file is a whole GGUF file with a projector.
void check_projector(const std::string& path);

}  // namespace booth
