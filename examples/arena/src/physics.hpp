// The form `body` and the word `collide`. A body is a circle with its owner's `pos` and `radius`, and that owner hears
// `touch` and `hit_wall`. Nothing is kept from one frame to the next, so there is nothing to save or rewind.
#pragma once

#include "vec.hpp"

#include <jc.hpp>

struct Body {
    Vec pos;
    float radius = 0;
    // It touches each body that `is` what it `touches`.
    std::string is = "thing", touches = "nothing";
    // A walled body stays in the arena, and solid ones push each other apart.
    bool walled = false, solid = false;
};

class Physics {
public:
    explicit Physics(jc::World &world);
    Physics(const Physics &) = delete;

private:
    void collide(Vec corner, Vec size);

    jc::Table<Body> table;
};
