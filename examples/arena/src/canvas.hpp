// Draws shapes, labels and panels as coloured triangles. It knows nothing of the game, or of JC.
#pragma once

#include "vec.hpp"

#include <SDL.h>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

struct Color {
    uint8_t r = 0, g = 0, b = 0;
};

struct Figure {
    int layer = 6;
    Vec pos;
    std::string color = "white";
    float alpha = 1, fill = 1;
};

// A regular polygon. Every second corner is drawn in by `notch`, which makes a star. `fill` is how opaque the
// inside of an `outline` is.
struct Shape : Figure {
    Shape() { layer = 2, fill = 0; }
    float radius = 5, scale = 1, angle = 0, stretch = 1, notch = 0, outline = 0, glow = 0, flash = 0, scatter = 0;
    int sides = 32, pieces = 1;
};

// `align` is 0 for left and 1 for right, and `fill` is the share of the letters that is shown.
struct Label : Figure {
    std::string text;
    float size = 1, align = 0.5f;
};

// A rectangle, an `outline` of one or a `grid` of lines. `fill` is the share of the width that is shown.
struct Panel : Figure {
    Vec size;
    float outline = 0, grid = 0;
};

class Canvas {
public:
    static constexpr int WIDTH = 640, HEIGHT = 360;

    // The colours by name. `night` is the background.
    std::map<std::string, Color> palette = {{"night", {}}, {"white", {255, 255, 255}}};
    // Moves the lower half of the layers.
    Vec shake;

    // `seed` decides where the pieces go.
    void add(const Shape &shape, int64_t seed);
    void add(const Label &label);
    void add(const Panel &panel);

    void draw(SDL_Renderer *renderer);

private:
    using Triangles = std::vector<SDL_Vertex>;
    struct Layer {
        Triangles glow, paint;
    };
    std::array<Layer, 10> layers;

    Layer &layer_of(const Figure &figure);
    Color color_of(const Figure &figure) const;
};
