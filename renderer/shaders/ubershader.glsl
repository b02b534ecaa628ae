// Interprets the combiner state in the uniforms. glsl.c puts read_register(), apply_mapping(),
// read_pattern() and the macros before this.
vec3 operand(uint word, int nth)
{
    int at = nth * INPUT_BITS;
    return apply_mapping(bitfieldExtract(word, at + REGISTER_BITS, INPUT_BITS - REGISTER_BITS),
                         read_register(bitfieldExtract(word, at, REGISTER_BITS)));
}

// Lavapipe compiles a shader anew for each value of a uniform that decides a branch, which is the
// very stall that an ubershader is there to avoid. It cannot know that this adds 0.
uint opaque(uint control)
{
    return control + uint(look.z < 0.0);
}

void main()
{
    surface = SHAPE();
    t0 = read_pattern(pattern0, surface.point);
    t1 = read_pattern(pattern1, 1.4 * surface.point);
    for (uint i = 0u; i < opaque(stage_count); i++) {
        uint word = stages[i / 4u][i % 4u];
        vec3 result = combine(operand(word, 0), operand(word, 1), operand(word, 2), operand(word, 3));
        bvec3 to_r1 = bvec3((word & TO_R1) != 0u);
        r0 = mix(result, r0, to_r1);
        r1 = mix(r1, result, to_r1);
    }
    colour = vec4(r0, 1.0) * surface.cover;
}
