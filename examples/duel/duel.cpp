// A host with a word, an event and a save: duel FOLDER
#include <iostream>
#include <jc.hpp>

int main(int argc, char **argv) try {
    jc::World world;
    world.on_print([](std::string_view line) { std::cout << line << '\n'; });
    world.on_log([](const jc::Error &error) { std::cerr << error.text << '\n'; });
    world.register_word("roll", [&](int sides) { return 1 + int(world.random() * sides); });
    world.mount(argc > 1 ? argv[1] : "data");

    jc::Handle game = world.start_game("main");
    jc::Handle hero = game["hero"];
    hero["hp"] = 30;

    jc::Connection deaths = world.connect("died", [&](jc::Self foe) {
        std::string name = foe["name"];
        std::cout << "The " << name << " falls. The hero has " << hero["hp"].as<int>() << " left.\n";
    });

    auto fight = [&](int seconds) {
        for (int second = 0; second < seconds; second++) {
            for (int frame = 0; frame < 60; frame++) world.frame(1.0 / 60);
            for (jc::Handle foe : game["foes"]) foe["hurt"](5);
        }
    };

    fight(3);
    jc::Bytes save = world.save();
    fight(6);
    std::cout << "Once more, from the save.\n";
    world.load(save);
    fight(6);
    return world.error_count() > 0;
} catch (const jc::Error &error) {
    std::cerr << error.text << '\n';
    return 1;
}
