// The world, and what the host does to it as a whole: frames, keys, saves and rewinding.
#pragma once

#include "physics.hpp"
#include "view.hpp"

#include <deque>
#include <jc.hpp>
#include <map>
#include <set>

struct Setup {
    // The game's folder, and then the mods'.
    std::vector<std::string> folders = {ARENA_DATA};
    std::string save_file = "arena.sav";
    bool watches = true;
    bool sync_test = false;
};

class Game {
public:
    static constexpr int RATE = 60;

    explicit Game(Setup setup);

    void key(const std::string &name, bool is_down);
    void step();
    void draw(SDL_Renderer *renderer);

    jc::World world;
    // This counts on through a load or a rewind.
    long frame = 0;
    std::set<std::string> faults;
    bool has_quit = false;

private:
    void use_slot(bool loads);
    void notify(const std::string &text);
    void complain(const std::string &message);

    Setup setup;
    View view{world};
    Physics physics{world};
    std::deque<jc::Snapshot> past;
    std::map<std::string, double> held;
    bool is_rewinding = false;
    std::string notice;
    long notice_ends = 0;
};
