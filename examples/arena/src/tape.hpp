// Key presses by frame, as lines of text: `12 down space`, `15 up space`, and `900 end` last.
//
// A recording of JC's own holds hashes, and so fits only the files that it was made with. A tape can be played under
// any rules, and with any mod.
#pragma once

#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Tape {
    struct Stroke {
        long frame;
        std::string key;
        bool is_down;
    };
    std::vector<Stroke> strokes;
    long length = 0;

    static Tape read(const std::string &path) {
        std::ifstream file(path);
        if (!file) throw std::runtime_error("cannot read " + path);
        Tape tape;
        std::string line;
        for (int number = 1; std::getline(file, line); number++) {
            long frame = -1;
            std::string verb, key;
            std::istringstream(line) >> frame >> verb >> key;
            bool is_stroke = (verb == "down" || verb == "up") && !key.empty();
            if (frame < tape.length || !(is_stroke || verb == "end")) {
                throw std::runtime_error(path + ":" + std::to_string(number) +
                                         ": expected `FRAME down KEY`, `FRAME up KEY` or `FRAME end`, in order");
            }
            tape.length = frame;
            if (!is_stroke) return tape;
            tape.strokes.push_back({frame, key, verb == "down"});
        }
        throw std::runtime_error(path + ": the last line should be `FRAME end`");
    }

    void write(const std::string &path) const {
        std::ofstream file(path);
        for (const auto &[frame, key, is_down] : strokes) file << frame << (is_down ? " down " : " up ") << key << '\n';
        if (!(file << length << " end" << std::endl)) throw std::runtime_error("cannot write " + path);
    }
};
