#include "physics.hpp"

#include <algorithm>

namespace {

// The smaller gives more of the way.
void push_apart(Body &a, Body &b) {
    Vec between = a.pos - b.pos;
    float distance = length(between), overlap = a.radius + b.radius - distance;
    if (overlap <= 0 || distance == 0) return;
    float share = b.radius * b.radius / (a.radius * a.radius + b.radius * b.radius);
    a.pos = a.pos + between * (overlap / distance * share);
    b.pos = b.pos - between * (overlap / distance * (1 - share));
}

Vec nearest_inside(const Body &body, Vec low, Vec high) {
    return {std::max(low.x + body.radius, std::min(body.pos.x, high.x - body.radius)),
            std::max(low.y + body.radius, std::min(body.pos.y, high.y - body.radius))};
}

} // namespace

Physics::Physics(jc::World &world)
    : table(world.register_component<Body>("body", {
          {"&/&/pos", &Body::pos}, {"&/&/radius", &Body::radius}, {"is", &Body::is}, {"touches", &Body::touches},
          {"walled", &Body::walled}, {"solid", &Body::solid}}, jc::Rows::awake)) {
    world.register_word("collide", [this](Vec corner, Vec size) { collide(corner, size); });
    world.declare_event("touch");
    world.declare_event("hit_wall");
    // For `near`, with which the gun aims.
    jc::Cubes cubes;
    cubes.side = 128;
    cubes.position = "pos";
    world.set_cubes("target", cubes);
}

void Physics::collide(Vec corner, Vec size) {
    std::vector<Body> bodies = table.read();
    std::vector<jc::Handle> owners;
    for (size_t i = 0; i < bodies.size(); i++) {
        owners.push_back(table.query.component(i).owner());
        for (size_t j = 0; j < i; j++) {
            if (bodies[i].solid && bodies[j].solid) push_apart(bodies[i], bodies[j]);
        }
    }

    // Any event may remove any object, so each is checked before its turn.
    for (size_t i = 0; i < bodies.size(); i++) {
        if (!owners[i].is_alive()) continue;
        Body &body = bodies[i];
        Vec inside = nearest_inside(body, corner, corner + size);
        bool hits_wall = length(inside - body.pos) > 0;
        if (body.walled) body.pos = inside;
        if (body.walled || body.solid) owners[i]["pos"] = body.pos;
        if (hits_wall) owners[i].call("hit_wall");
    }
    for (size_t i = 0; i < bodies.size(); i++) {
        for (size_t j = 0; j < bodies.size(); j++) {
            const Body &a = bodies[i], &b = bodies[j];
            bool touches = i != j && a.touches == b.is && length(a.pos - b.pos) < a.radius + b.radius;
            if (touches && owners[i].is_alive() && owners[j].is_alive()) owners[i].call("touch", owners[j]);
        }
    }
}
