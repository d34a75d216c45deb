// The forms `shape`, `label`, `panel` and `color`, and the way from those to the canvas. It only reads the world.
#pragma once

#include "canvas.hpp"

#include <jc.hpp>

class View {
public:
    explicit View(jc::World &world);

    void paint(Canvas &canvas);

private:
    jc::World &world;
    jc::Table<Shape> shapes;
    jc::Table<Label> labels;
    jc::Table<Panel> panels;
};
