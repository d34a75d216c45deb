#include "view.hpp"

namespace {

template <class T, class... Fields> Family<T> figures(jc::World &world, const char *name, Fields... fields) {
    return {world, name, "layer", &T::layer, "pos", &T::pos, "color", &T::color, "alpha", &T::alpha, "fill", &T::fill,
            fields...};
}

} // namespace

View::View(jc::World &world)
    : world(world),
      shapes(figures<Shape>(world, "shape", "radius", &Shape::radius, "scale", &Shape::scale, "angle", &Shape::angle,
                            "sides", &Shape::sides, "stretch", &Shape::stretch, "notch", &Shape::notch,
                            "outline", &Shape::outline, "glow", &Shape::glow, "flash", &Shape::flash,
                            "pieces", &Shape::pieces, "scatter", &Shape::scatter)),
      labels(figures<Label>(world, "label", "text", &Label::text, "size", &Label::size, "align", &Label::align)),
      panels(figures<Panel>(world, "panel", "size", &Panel::size, "outline", &Panel::outline, "grid", &Panel::grid)) {
    world.register_type<Color>("color", "r", &Color::r, "g", &Color::g, "b", &Color::b);
}

void View::paint(Canvas &canvas) {
    for (auto [name, color] : world["DOCS/palette"].members()) canvas.palette[name] = color;
    canvas.shake = world["GAME/camera/offset"];
    for (const Panel &panel : panels.read()) canvas.add(panel);
    size_t row = 0;
    for (const Shape &shape : shapes.read()) canvas.add(shape, shapes.query.ids()[row++]);
    for (const Label &label : labels.read()) canvas.add(label);
}
