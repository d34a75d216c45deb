// The forms `shape`, `label`, `panel` and `color`, and the way from those to the canvas. It only reads the world.
#pragma once

#include "canvas.hpp"
#include "family.hpp"

class View {
public:
    explicit View(jc::World &world);

    void paint(Canvas &canvas);

private:
    jc::World &world;
    Family<Shape> shapes;
    Family<Label> labels;
    Family<Panel> panels;
};
