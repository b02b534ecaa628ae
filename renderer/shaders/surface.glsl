// What both routes share: the shapes, the procedural textures and the input mappings.
layout(location = 0) in vec2 uv;
layout(location = 1) flat in vec4 look; // spin, phase, the size of a pixel in uv, light
layout(location = 0) out vec4 colour;

struct Surface {
    vec3 point; // where the textures are read
    vec3 diffuse, gloss;
    float cover;
};

const vec3 sun = vec3(-0.62, 0.52, 0.5875);

Surface orb()
{
    vec3 normal = vec3(uv, sqrt(max(1.0 - dot(uv, uv), 0.0)));
    vec2 tilted = mat2(0.976, -0.218, 0.218, 0.976) * uv;
    vec3 globe = vec3(tilted.x, mat2(0.955, -0.296, 0.296, 0.955) * vec2(tilted.y, normal.z));
    float c = cos(look.x), s = sin(look.x);
    globe.xz = mat2(c, s, -s, c) * globe.xz;

    float day = smoothstep(-0.25, 0.95, dot(normal, sun));
    float glint = pow(max(dot(normal, normalize(sun + vec3(0.0, 0.0, 1.0))), 0.0), 70.0);
    float rim = pow(1.0 - normal.z, 2.5);
    return Surface(globe, mix(vec3(0.07, 0.08, 0.2), vec3(1.1, 1.05, 1.0), day) * look.w,
                   (0.55 * glint + rim * mix(vec3(0.15, 0.3, 0.7), vec3(0.8), day)) * look.w,
                   clamp((1.0 - length(uv)) / look.z, 0.0, 1.0));
}

Surface halo()
{
    float fade = max(1.0 - length(uv), 0.0);
    return Surface(vec3(uv, look.x), vec3(fade), vec3(fade * fade), fade * look.w);
}

// At most one star in each cell of a grid.
float stars(vec2 at)
{
    uvec2 cell = uvec2(at + 1000.0);
    uint hash = cell.x * 0x9e3779b1u ^ cell.y * 0x85ebca77u;
    hash = (hash ^ hash >> 15) * 0xc2b2ae3du;
    vec3 chance = vec3(uvec3(hash >> 8, hash >> 16, hash >> 24) & 255u) / 255.0;
    float size = chance.z * chance.z * chance.z;
    float away = length(fract(at + 1000.0) - 0.15 - 0.7 * chance.xy);
    return size * max(1.0 - away / (0.03 + 0.05 * size), 0.0);
}

Surface sky()
{
    vec2 at = uv * vec2(dFdy(-uv.y) / dFdx(uv.x), 1.0);
    float belt = max(1.0 - abs(at.y + 0.42 * at.x + 0.1) * 0.7, 0.0);
    return Surface(vec3(at * 0.45, look.x), vec3(0.1, 0.1, 0.17) + 0.42 * belt * belt,
                   vec3(1.3 * stars(at * 9.0)), 1.0);
}

float bands(vec3 p)
{
    float latitude = p.y + 0.035 * sin(7.0 * p.x + 9.0 * p.y) + 0.02 * sin(13.0 * p.z);
    return 0.5 + 0.32 * sin(11.0 * latitude + look.y) + 0.18 * sin(29.0 * latitude);
}

float marble(vec3 p)
{
    p += 0.35 * sin(3.1 * p.yzx + look.y);
    return smoothstep(-0.7, 0.7, sin(6.0 * (p.x + p.y) + 1.5 * sin(5.0 * p.z)));
}

float spots(vec3 p)
{
    vec3 wave = sin(5.5 * p + look.y);
    return smoothstep(0.1, 0.4, wave.x * wave.y * wave.z + 0.12);
}

float swirl(vec3 p)
{
    float twist = 4.0 * p.y + look.y;
    return smoothstep(-0.45, 0.45, p.x * cos(twist) + p.z * sin(twist));
}

float clouds(vec3 p)
{
    p += 0.4 * sin(3.3 * p.yzx + look.y);
    p += 0.17 * sin(7.1 * p.zxy);
    return 0.5 + 0.5 * sin(3.0 * p.x + 4.0 * p.y);
}

vec3 plain(vec3 x) { return x; }
vec3 inverted(vec3 x) { return 1.0 - x; }
vec3 expanded(vec3 x) { return 2.0 * x - 1.0; }
vec3 softened(vec3 x) { return 0.65 + 0.35 * x; }

vec3 combine(vec3 a, vec3 b, vec3 c, vec3 d)
{
    return clamp(a * b + c * d, 0.0, 1.0);
}

Surface surface;
vec3 t0, t1, r0 = vec3(0.0), r1 = vec3(0.0);
