// As much of a test framework as these tests need.
#pragma once

#include <sstream>
#include <stdexcept>

bool register_test(const char* name, void (*body)());

#define TEST(name)                                                    \
    static void name();                                               \
    static const bool name##_registered = register_test(#name, name); \
    static void name()

template <typename Actual, typename Expected>
void check_equal(const Actual& actual, const Expected& expected, const char* expression, int line) {
    if (actual == static_cast<Actual>(expected)) return;
    std::ostringstream message;
    message << std::boolalpha << "line " << line << ": " << expression << " is [" << actual << "], not [" << expected
            << "]";
    throw std::logic_error(message.str());
}

#define CHECK_EQ(actual, expected) check_equal((actual), (expected), #actual, __LINE__)
#define CHECK(condition) CHECK_EQ(static_cast<bool>(condition), true)
