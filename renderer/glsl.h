/* Generates GLSL. The caller frees each string; NULL means that memory ran out. */
#ifndef RENDERER_GLSL_H
#define RENDERER_GLSL_H

#include "renderer/combiner.h"

char *glsl_vertex(void);

/* The functions warp1() to warpN(). Every specialised shader includes all of them, as a game's
 * shaders include its common header, and a custom state calls one. */
char *glsl_library(unsigned functions);

char *glsl_fragment(const struct program *program, const char *library);

#endif
