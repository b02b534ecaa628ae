#version 450
// A rectangle, from a strip of four vertices and no vertex buffer.
layout(push_constant) uniform Placement {
    vec2 centre, radius;
    float spin, phase, pixel, light;
};
layout(location = 0) out vec2 uv;
layout(location = 1) flat out vec4 look;

void main()
{
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0;
    look = vec4(spin, phase, pixel, light);
    gl_Position = vec4((centre + uv * radius) * vec2(1.0, -1.0), 0.0, 1.0);
}
