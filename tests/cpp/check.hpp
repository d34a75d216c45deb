// What the C++ tests share. They are built with and without exceptions, and mean the same either way.
#ifndef CHECK_HPP
#define CHECK_HPP

#include <jc.hpp>

using namespace jc::literals;

void check(bool holds, const char *what, const char *file, int line);
void check_error(const jc::Error *error, jc::ErrorKind kind, const char *part, const char *file, int line);

#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

// The statement fails with this kind of error, whose text has `part` in it.
#define FAILS(kind, part, ...) \
    do { \
        auto result = jc::attempt([&] { __VA_ARGS__; }); \
        check_error(result ? nullptr : &result.error(), jc::ErrorKind::kind, part, __FILE__, __LINE__); \
    } while (false)

// A test has a new world, in which it has to leave no message unread.
struct Test {
    Test(const char *name, void (*run)(jc::World &));
};
#define TEST(name) \
    static void name(jc::World &); \
    static Test name##_test(#name, name); \
    static void name([[maybe_unused]] jc::World &world)

// Mounts `json` as main.json, and starts it as the game.
jc::Handle start(jc::World &world, const char *json);

// The one message that has been logged since the last look.
jc::Error logged(jc::World &world);

bool has(const std::string &text, const char *part);

// A folder that is removed with this.
struct Folder {
    Folder();
    ~Folder();
    std::string path;
};

std::string read_file(const std::string &path);

// As an engine has its own.
struct Point {
    float x, y;
    bool operator==(const Point &other) const { return x == other.x && y == other.y; }
};

#endif
