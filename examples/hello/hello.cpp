// Runs a game for one second: hello FOLDER
#include <iostream>
#include <jc.hpp>

int main(int argc, char **argv) try {
    if (argc != 2) return std::cerr << "usage: hello FOLDER\n", 2;

    jc::World world;
    world.on_print([](std::string_view line) { std::cout << line << '\n'; });
    world.on_log([](const jc::Error &e) { std::cerr << (e.is_warning ? "warning: " : "error: ") << e.text << '\n'; });
    world.mount(argv[1]);
    world.start_game("main.json");
    for (int frame = 0; frame < 60; frame++) world.frame(1.0 / 60);
    return world.error_count() > 0;
} catch (const jc::Error &error) {
    std::cerr << "error: " << error.text << '\n';
    return 1;
}
