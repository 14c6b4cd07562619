#include "check.h"

#include <iostream>
#include <utility>
#include <vector>

static auto& tests() {
    static std::vector<std::pair<const char*, void (*)()>> all;
    return all;
}

bool register_test(const char* name, void (*body)()) {
    tests().emplace_back(name, body);
    return true;
}

int main() {
    int failures = 0;
    for (const auto& [name, body] : tests()) {
        try {
            body();
        } catch (const std::exception& failure) {
            std::cerr << "FAILED " << name << ", " << failure.what() << '\n';
            ++failures;
        }
    }
    std::cerr << tests().size() << " unit tests, " << failures << " failed\n";
    return failures > 0;
}
