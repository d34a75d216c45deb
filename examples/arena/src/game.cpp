#include "game.hpp"

#include <iostream>

namespace {

constexpr size_t FRAMES_KEPT = 10 * Game::RATE;
constexpr int REWIND_SPEED = 2;

} // namespace

Game::Game(Setup given) : setup(std::move(given)) {
    world.on_print([this](std::string_view line) { std::cout << frame << ' ' << line << std::endl; });
    world.on_log([this](const jc::Error &error) { complain(error.what()); });
    for (const std::string &folder : setup.folders) world.mount(folder);
    world.watch(setup.watches);
    world.start_game("main");
    world["GAME"].connect("quit", [this] { has_quit = true; }).keep();
    // A snapshot fits only the files that it was taken with.
    world.root().connect("reloaded", [this] { past.clear(); }).keep();
}

void Game::key(const std::string &name, bool is_down) {
    if (name == "f5" || name == "f9") {
        if (is_down) use_slot(name == "f9");
    } else if (name == "r") {
        is_rewinding = is_down;
        if (!is_down) world.hold_inputs(held);
    } else {
        std::string input = "key/" + name;
        if (is_down) held[input] = 1;
        else held.erase(input);
        if (!is_rewinding) world.input(input, is_down);
    }
}

void Game::step() {
    if (is_rewinding) {
        for (int i = 0; i < REWIND_SPEED && !past.empty(); i++) {
            world.restore(past.back());
            past.pop_back();
        }
    } else {
        // The oldest snapshot's buffers are used again.
        jc::Snapshot snapshot;
        if (past.size() == FRAMES_KEPT) {
            snapshot = std::move(past.front());
            past.pop_front();
        }
        world.snapshot_into(snapshot);
        past.push_back(std::move(snapshot));
        if (setup.sync_test) world.sync_test(1.0 / RATE);
        else world.frame(1.0 / RATE);
    }
    frame++;
}

void Game::use_slot(bool loads) try {
    if (loads) {
        for (const jc::Change &change : world.load_file(setup.save_file)) {
            std::cerr << change.path << ": " << change.message << '\n';
        }
        world.hold_inputs(held);
    } else {
        world.save_file(setup.save_file);
    }
    notify(loads ? "loaded" : "saved");
} catch (const jc::Error &error) {
    complain(error.what());
}

void Game::notify(const std::string &text) {
    notice = text;
    notice_ends = frame + 2 * RATE;
}

// A fault that comes again in each frame is printed once.
void Game::complain(const std::string &message) {
    if (faults.insert(message).second) std::cerr << message << '\n';
    notify(message.substr(0, message.find('\n')));
}

void Game::draw(SDL_Renderer *renderer) {
    Canvas canvas;
    auto say = [&](const std::string &text, Vec pos, float size) {
        Label label;
        label.layer = 9;
        label.text = text;
        label.pos = pos;
        label.size = size;
        canvas.add(label);
    };
    try {
        view.paint(canvas);
    } catch (const std::exception &error) {
        // The next edit may mend it.
        complain(error.what());
    }
    if (is_rewinding) say(past.empty() ? "no further" : "rewinding", {Canvas::WIDTH / 2, 260}, 3);
    if (frame < notice_ends) say(notice, {Canvas::WIDTH / 2, 52}, 1);
    canvas.draw(renderer);
}
