// The command line, the window and the loop.
#include "game.hpp"
#include "tape.hpp"

#include <algorithm>
#include <cctype>
#include <iostream>
#include <memory>

namespace {

constexpr int WIDTH = 2 * Canvas::WIDTH, HEIGHT = 2 * Canvas::HEIGHT;

constexpr char USAGE[] = R"(usage: arena [OPTION]...
  --data FOLDER      the game's files
  --mod FOLDER       a mod; any number of times
  --save-file FILE   where F5 saves; arena.sav by default
  --record FILE      write the key presses to a tape
  --play FILE        take the key presses from a tape, and end when it does
  --headless         with --play: open no window, and do not wait between frames
  --sync-test        run each frame twice, and fail if the two differ
  --inspect          serve the inspector, and print its address; JC has to be built with JC_INSPECTOR
  --screenshot FILE  write the last frame as a BMP
  --manifest FILE    only write the manifest, for `jctool check --host`)";

struct Options : Setup {
    std::string record, play, screenshot, manifest;
    bool is_headless = false, inspects = false;
};

Options parse(int count, char **arguments) {
    Options options;
    for (int i = 1; i < count; i++) {
        std::string name = arguments[i];
        auto value = [&] { return ++i < count ? arguments[i] : throw std::runtime_error(name + " needs a value"); };
        if (name == "--data") options.folders[0] = value();
        else if (name == "--mod") options.folders.push_back(value());
        else if (name == "--save-file") options.save_file = value();
        else if (name == "--record") options.record = value();
        else if (name == "--play") options.play = value();
        else if (name == "--headless") options.is_headless = true;
        else if (name == "--sync-test") options.sync_test = true;
        else if (name == "--inspect") options.inspects = true;
        else if (name == "--screenshot") options.screenshot = value();
        else if (name == "--manifest") options.manifest = value();
        else throw std::runtime_error("there is no option " + name + "\n" + USAGE);
    }
    if (options.is_headless && options.play.empty()) throw std::runtime_error("--headless needs --play");
    options.watches = !options.is_headless && options.manifest.empty();
    return options;
}

template <class T> auto own(T *made, void (*destroy)(T *)) {
    if (!made) throw std::runtime_error(SDL_GetError());
    return std::unique_ptr<T, void (*)(T *)>(made, destroy);
}

// Calls `step` at the game's rate, whatever the display's is, until it returns false or the window is closed.
template <class OnKey, class Step> void run_in_window(Game &game, OnKey on_key, Step step) {
    if (SDL_Init(SDL_INIT_VIDEO) != 0) throw std::runtime_error(SDL_GetError());
    std::atexit(SDL_Quit);
    auto window = own(SDL_CreateWindow("Last Light", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, WIDTH, HEIGHT,
                                       SDL_WINDOW_RESIZABLE),
                      SDL_DestroyWindow);
    auto renderer = own(SDL_CreateRenderer(window.get(), -1, SDL_RENDERER_PRESENTVSYNC), SDL_DestroyRenderer);
    auto now = [] { return double(SDL_GetTicks64()) * Game::RATE / 1000; };
    for (double due = now();; SDL_Delay(1)) {
        for (SDL_Event event; SDL_PollEvent(&event);) {
            if (event.type == SDL_QUIT) return;
            if ((event.type != SDL_KEYDOWN && event.type != SDL_KEYUP) || event.key.repeat) continue;
            // A key is named by its place, so WASD is the same four keys in every layout.
            std::string name = SDL_GetScancodeName(event.key.keysym.scancode);
            for (char &letter : name) letter = std::isalnum(Uint8(letter)) ? char(std::tolower(letter)) : '_';
            if (!name.empty()) on_key(name, event.type == SDL_KEYDOWN);
        }
        if (now() < due) continue;
        // After a long stall the game goes on from where it was, and does not race to catch up.
        double until = now();
        for (due = std::max(due, until - 4); due <= until; due++) {
            if (!step()) return;
        }
        game.draw(renderer.get());
        SDL_RenderPresent(renderer.get());
    }
}

void write_screenshot(Game &game, const std::string &path) {
    auto surface = own(SDL_CreateRGBSurfaceWithFormat(0, WIDTH, HEIGHT, 0, SDL_PIXELFORMAT_RGB888), SDL_FreeSurface);
    auto renderer = own(SDL_CreateSoftwareRenderer(surface.get()), SDL_DestroyRenderer);
    game.draw(renderer.get());
    SDL_RenderPresent(renderer.get());
    if (SDL_SaveBMP(surface.get(), path.c_str()) != 0) throw std::runtime_error(SDL_GetError());
}

void play(Game &game, const Options &options) {
    bool is_live = options.play.empty();
    Tape played = is_live ? Tape() : Tape::read(options.play), recorded;
    auto next = played.strokes.begin();
    auto strike = [&](const std::string &key, bool is_down) {
        recorded.strokes.push_back({game.frame, key, is_down});
        game.key(key, is_down);
    };
    auto step = [&] {
        for (; next != played.strokes.end() && next->frame == game.frame; ++next) strike(next->key, next->is_down);
        if (game.has_quit || (!is_live && game.frame == played.length)) return false;
        game.step();
        return true;
    };

    if (options.is_headless) {
        while (step()) {}
    } else {
        auto on_key = [&](const std::string &key, bool is_down) {
            if (is_live) strike(key, is_down);
        };
        run_in_window(game, on_key, step);
    }

    recorded.length = game.frame;
    if (!options.record.empty()) recorded.write(options.record);
    if (!options.screenshot.empty()) write_screenshot(game, options.screenshot);
    std::cout << "hash " << std::hex << game.world.hash() << '\n';
}

} // namespace

int main(int count, char **arguments) try {
    Options options = parse(count, arguments);
    Game game(options);
    if (options.inspects) std::cerr << "inspector at " << game.world.serve_inspector() << '\n';
    if (options.manifest.empty()) {
        play(game, options);
    } else if (!(std::ofstream(options.manifest) << game.world.manifest() << std::flush)) {
        throw std::runtime_error("cannot write " + options.manifest);
    }
    return game.faults.empty() ? 0 : 1;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
