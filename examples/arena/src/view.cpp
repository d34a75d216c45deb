#include "view.hpp"

namespace {

// Gives the files a form with the struct's defaults. A figure that is disabled is not drawn.
template <class T>
jc::Table<T> figures(jc::World &world, const char *form, std::vector<typename jc::Table<T>::Column> columns) {
    columns.insert(columns.end(), {{"layer", &T::layer}, {"pos", &T::pos}, {"color", &T::color}, {"alpha", &T::alpha},
                                   {"fill", &T::fill}});
    return world.register_component<T>(form, columns, jc::Rows::awake);
}

} // namespace

View::View(jc::World &world)
    : world(world),
      shapes(figures<Shape>(world, "shape", {
          {"radius", &Shape::radius}, {"scale", &Shape::scale}, {"angle", &Shape::angle}, {"sides", &Shape::sides},
          {"stretch", &Shape::stretch}, {"notch", &Shape::notch}, {"outline", &Shape::outline}, {"glow", &Shape::glow},
          {"flash", &Shape::flash}, {"pieces", &Shape::pieces}, {"scatter", &Shape::scatter}})),
      labels(figures<Label>(world, "label", {
          {"text", &Label::text}, {"size", &Label::size}, {"align", &Label::align}})),
      panels(figures<Panel>(world, "panel", {
          {"size", &Panel::size}, {"outline", &Panel::outline}, {"grid", &Panel::grid}})) {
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
