#include "canvas.hpp"

#include "font.hpp"

#include <algorithm>
#include <stdexcept>

namespace {

constexpr float TURN = 6.2831853f;

SDL_Color ink(Color color, float alpha, float flash = 0) {
    auto lit = [&](float channel) { return Uint8(channel + (255 - channel) * std::clamp(flash, 0.f, 1.f)); };
    return {lit(color.r), lit(color.g), lit(color.b), Uint8(255 * std::clamp(alpha, 0.f, 1.f))};
}

Vec turned(Vec v, float angle) {
    return {v.x * std::cos(angle) - v.y * std::sin(angle), v.x * std::sin(angle) + v.y * std::cos(angle)};
}

// From 0 to 1, and the same in every frame, so that a piece keeps to its path.
float noise(int64_t seed, int index) {
    uint64_t bits = (uint64_t(seed) * 977 + uint64_t(index)) * 0x9E3779B97F4A7C15;
    return float(((bits ^ bits >> 31) * 0x9E3779B97F4A7C15) >> 48) / 65536;
}

void triangle(std::vector<SDL_Vertex> &out, Vec a, Vec b, Vec c, SDL_Color at_a, SDL_Color at_others) {
    out.insert(out.end(), {{{a.x, a.y}, at_a, {}}, {{b.x, b.y}, at_others, {}}, {{c.x, c.y}, at_others, {}}});
}

void quad(std::vector<SDL_Vertex> &out, Vec a, Vec b, Vec c, Vec d, SDL_Color color) {
    triangle(out, a, b, c, color, color);
    triangle(out, a, c, d, color, color);
}

void box(std::vector<SDL_Vertex> &out, Vec pos, Vec size, SDL_Color color) {
    quad(out, pos, pos + Vec{size.x, 0}, pos + size, pos + Vec{0, size.y}, color);
}

void polygon(std::vector<SDL_Vertex> &out, const Shape &shape, Color tint, Vec pos, float angle, float radius) {
    int corners = std::clamp(shape.sides, 3, 64) * (shape.notch > 0 ? 2 : 1);
    auto corner = [&](int index, float reach) {
        Vec v = turned({index % 2 ? reach * (1 - shape.notch) : reach, 0}, TURN * float(index % corners) / corners);
        return pos + turned({v.x * shape.stretch, v.y}, angle);
    };
    SDL_Color color = ink(tint, shape.alpha, shape.flash);
    float fill = shape.outline > 0 ? std::max(shape.fill, shape.flash) : 1;
    SDL_Color inside = ink(tint, shape.alpha * fill, shape.flash);
    float inner = std::max(0.f, radius - shape.outline / std::cos(TURN / 2 / corners));
    for (int i = 0; i < corners; i++) {
        Vec from = corner(i, inner), to = corner(i + 1, inner);
        if (inside.a > 0) triangle(out, pos, from, to, inside, inside);
        if (inner < radius) quad(out, from, corner(i, radius), corner(i + 1, radius), to, color);
    }
}

} // namespace

Canvas::Layer &Canvas::layer_of(const Figure &figure) {
    return layers[std::clamp(figure.layer, 0, int(layers.size()) - 1)];
}

Color Canvas::color_of(const Figure &figure) const {
    auto found = palette.find(figure.color);
    if (found == palette.end()) throw std::runtime_error("the palette has no colour `" + figure.color + "`");
    return found->second;
}

void Canvas::add(const Shape &shape, int64_t seed) {
    Color color = color_of(shape);
    Layer &layer = layer_of(shape);
    float radius = shape.radius * shape.scale;
    // Two cones of light, a wide and a narrow one, fall off more softly than one.
    for (float reach : {radius * 2.4f + 10, radius * 1.4f + 5}) {
        for (int i = 0; shape.glow > 0 && i < 20; i++) {
            auto rim = [&](int index) { return shape.pos + turned({reach, 0}, TURN * float(index % 20) / 20); };
            SDL_Color middle = ink(color, shape.glow * shape.alpha / 2);
            triangle(layer.glow, shape.pos, rim(i), rim(i + 1), middle, ink(color, 0));
        }
    }
    if (shape.pieces == 1) return polygon(layer.paint, shape, color, shape.pos, shape.angle, radius);
    for (int i = 0; i < std::min(shape.pieces, 1000); i++) {
        float angle = TURN * noise(seed, 2 * i), share = 0.25f + 0.75f * noise(seed, 2 * i + 1);
        Vec pos = shape.pos + turned({shape.scatter * share, 0}, angle);
        polygon(layer.paint, shape, color, pos, angle, radius * (1.3f - share));
    }
}

void Canvas::add(const Label &label) {
    SDL_Color color = ink(color_of(label), label.alpha);
    float count = float(label.text.size()), size = label.size;
    Vec pos = {std::round(label.pos.x - label.align * (count * font::ADVANCE - 1) * size), label.pos.y};
    for (char letter : label.text.substr(0, size_t(std::round(count * std::clamp(label.fill, 0.f, 1.f))))) {
        for (int y = 0; y < font::HEIGHT; y++) {
            for (int x = 0; x < font::WIDTH; x++) {
                if (!font::has_dot(letter, x, y)) continue;
                Vec dot = pos + Vec{float(x), float(y)} * size;
                box(layer_of(label).paint, dot, {size, size}, color);
            }
        }
        pos.x += font::ADVANCE * size;
    }
}

void Canvas::add(const Panel &panel) {
    if (panel.alpha <= 0) return;
    float width = panel.size.x * std::clamp(panel.fill, 0.f, 1.f), height = panel.size.y, edge = panel.outline;
    SDL_Color color = ink(color_of(panel), panel.alpha);
    auto part = [&](Vec at, Vec size) { box(layer_of(panel).paint, panel.pos + at, size, color); };
    if (panel.grid >= 1) {
        for (float x = panel.grid; x < width; x += panel.grid) part({x, 0}, {1, height});
        for (float y = panel.grid; y < height; y += panel.grid) part({0, y}, {width, 1});
    } else if (edge > 0) {
        for (float x : {0.f, width - edge}) part({x, 0}, {edge, height});
        for (float y : {0.f, height - edge}) part({0, y}, {width, edge});
    } else {
        part({0, 0}, {width, height});
    }
}

void Canvas::draw(SDL_Renderer *renderer) {
    Color background = palette["night"];
    SDL_RenderSetLogicalSize(renderer, WIDTH, HEIGHT);
    SDL_SetRenderDrawColor(renderer, background.r, background.g, background.b, 255);
    SDL_RenderClear(renderer);
    for (size_t index = 0; index < layers.size(); index++) {
        Vec offset = index < layers.size() / 2 ? shake : Vec{};
        auto send = [&](Triangles &triangles, SDL_BlendMode mode) {
            if (triangles.empty()) return;
            for (SDL_Vertex &v : triangles) v.position = {v.position.x + offset.x, v.position.y + offset.y};
            SDL_SetRenderDrawBlendMode(renderer, mode);
            SDL_RenderGeometry(renderer, nullptr, triangles.data(), int(triangles.size()), nullptr, 0);
        };
        send(layers[index].glow, SDL_BLENDMODE_ADD);
        send(layers[index].paint, SDL_BLENDMODE_BLEND);
    }
}
