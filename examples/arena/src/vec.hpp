// The engine's own vector, which stands in for the language's `v2`.
#pragma once

#include <cmath>

struct Vec {
    float x = 0, y = 0;
};

inline Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y}; }
inline Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y}; }
inline Vec operator*(Vec v, float factor) { return {v.x * factor, v.y * factor}; }
inline float length(Vec v) { return std::sqrt(v.x * v.x + v.y * v.y); }
