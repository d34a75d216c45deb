#include <filesystem>
#include <fstream>
#include <sstream>

#include "check.hpp"

static auto &tests() {
    static std::vector<std::pair<const char *, void (*)(jc::World &)>> all;
    return all;
}

Test::Test(const char *name, void (*run)(jc::World &)) { tests().emplace_back(name, run); }

void check(bool holds, const char *what, const char *file, int line) {
    if (holds) return;
    std::fprintf(stderr, "%s:%d: %s\n", file, line, what);
    std::_Exit(1);
}

void check_error(const jc::Error *error, jc::ErrorKind kind, const char *part, const char *file, int line) {
    check(error, "no error", file, line);
    std::string found = std::to_string(static_cast<int>(error->kind)) + ": " + error->text;
    check(error->kind == kind && has(error->text, part), found.c_str(), file, line);
}

jc::Handle start(jc::World &world, const char *json) {
    world.mount_text("main.json", json);
    return world.start_game("main");
}

jc::Error logged(jc::World &world) {
    std::vector<jc::Error> messages = world.take_messages();
    CHECK(messages.size() == 1);
    return messages[0];
}

bool has(const std::string &text, const char *part) { return text.find(part) != text.npos; }

Folder::Folder() : path((std::filesystem::temp_directory_path() / "jc-XXXXXX").string()) {
    CHECK(mkdtemp(path.data()));
}
Folder::~Folder() { std::filesystem::remove_all(path); }

std::string read_file(const std::string &path) {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

int main() {
    for (auto [name, run] : tests()) {
        auto result = jc::attempt([run = run] {
            jc::World world;
            run(world);
            for (const jc::Error &message : world.take_messages()) jc::fail(message);
        });
        if (!result) return std::fprintf(stderr, "%s: %s\n", name, result.error().what()), 1;
    }
    std::puts("all passed");
}
