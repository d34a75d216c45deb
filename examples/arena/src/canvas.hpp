// Draws shapes, labels and panels as coloured triangles. It knows nothing of the game, or of JC.
#pragma once

#include "vec.hpp"

#include <SDL.h>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

struct Color {
    uint8_t r = 0, g = 0, b = 0;
};

struct Figure {
    int layer = 0;
    Vec pos;
    Color color;
    float alpha = 1, fill = 1;
};

// A regular polygon. Every second corner is drawn in by `notch`, which makes a star. `fill` is how opaque the
// inside of an `outline` is.
struct Shape : Figure {
    float radius = 0, scale = 1, angle = 0, stretch = 1, notch = 0, outline = 0, glow = 0, flash = 0, scatter = 0;
    int sides = 3, pieces = 1;
    int64_t seed = 0;
};

// `align` is 0 for left and 1 for right, and `fill` is the share of the letters that is shown.
struct Label : Figure {
    std::string text;
    float size = 1, align = 0;
};

// A rectangle, an `outline` of one or a `grid` of lines. `fill` is the share of the width that is shown.
struct Panel : Figure {
    Vec size;
    float outline = 0, grid = 0;
};

class Canvas {
public:
    static constexpr int WIDTH = 640, HEIGHT = 360;

    void add(const Shape &shape);
    void add(const Label &label);
    void add(const Panel &panel);

    // Draws and forgets what has been added. The lower half of the layers is moved by `shake`.
    void flush(SDL_Renderer *renderer, Color background, Vec shake);

private:
    using Triangles = std::vector<SDL_Vertex>;
    struct Layer {
        Triangles glow, paint;
    };
    std::array<Layer, 10> layers;

    Layer &layer_of(const Figure &figure);
};
