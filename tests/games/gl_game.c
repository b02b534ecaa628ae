/* An OpenGL program that gets its calls from GetProcAddress. Each line of input is one frame, and
 * says what else it does: "build" a program, "finish", or "poll" a fence very often. */
#include <GL/glx.h>
#include <stdio.h>
#include <string.h>

#define CALL(type, name) ((type)glXGetProcAddress((const GLubyte *)#name))

__attribute__((noinline)) static void load_material(void)
{
    static char source[1 << 17];
    char *end = source + sprintf(source, "void main() { vec4 c = gl_FragCoord;");
    for (int i = 0; i < 2500; i++)
        end += sprintf(end, "c = sin(c) * %d.5 + c.wzyx;", i);
    sprintf(end, "gl_FragColor = c; }");
    GLuint shader = CALL(PFNGLCREATESHADERPROC, glCreateShader)(GL_FRAGMENT_SHADER);
    GLuint program = CALL(PFNGLCREATEPROGRAMPROC, glCreateProgram)();
    CALL(PFNGLSHADERSOURCEPROC, glShaderSource)(shader, 1, &(const char *){source}, NULL);
    CALL(PFNGLCOMPILESHADERPROC, glCompileShader)(shader);
    CALL(PFNGLATTACHSHADERPROC, glAttachShader)(program, shader);
    CALL(PFNGLLINKPROGRAMPROC, glLinkProgram)(program);
    __asm__ volatile("");
}

static void poll_fence(void)
{
    GLsync fence = CALL(PFNGLFENCESYNCPROC, glFenceSync)(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    PFNGLCLIENTWAITSYNCPROC poll = CALL(PFNGLCLIENTWAITSYNCPROC, glClientWaitSync);
    for (int i = 0; i < 100000; i++)
        poll(fence, 0, 0);
}

int main(void)
{
    Display *display = XOpenDisplay(NULL);
    XVisualInfo *visual =
        display ? glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None}) : NULL;
    if (!visual)
        return 1;
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {
        .colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    Window window = XCreateWindow(display, root, 0, 0, 64, 64, 0, visual->depth, InputOutput,
                                  visual->visual, CWColormap, &attributes);
    XMapWindow(display, window);
    glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True));
    char line[16];
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (puts("ready"); fgets(line, sizeof line, stdin); puts("ok")) {
        glClear(GL_COLOR_BUFFER_BIT);
        if (!strcmp(line, "build\n"))
            load_material();
        else if (!strcmp(line, "finish\n"))
            glFinish();
        else if (!strcmp(line, "poll\n"))
            poll_fence();
        glXSwapBuffers(display, window);
    }
    return 0;
}
