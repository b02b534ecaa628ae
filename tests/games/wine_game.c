/* A Windows program that test_wine.py builds and runs. Every 30th frame it stalls, as the last
 * letter of its command line says. It has none of Windows' headers, and no C library. */
void *CreateWindowExA(unsigned extended_style, const char *class_name, const char *title,
                      unsigned style, int x, int y, int width, int height, void *parent, void *menu,
                      void *instance, void *parameter);
void *GetDC(void *window);
int SetPixelFormat(void *device, int format, const void *description);
void *wglCreateContext(void *device);
int wglMakeCurrent(void *device, void *context);
int SwapBuffers(void *device);
const char *GetCommandLineA(void);
unsigned GetTickCount(void);
void Sleep(unsigned ms);
void ExitProcess(unsigned status);

#define VISIBLE 0x10000000
#define FRAMES 150
#define STALL_MS 150

static volatile unsigned heap;

__attribute__((noinline)) void collect_garbage(void)
{
    for (unsigned began = GetTickCount(); GetTickCount() - began < STALL_MS;)
        for (unsigned i = 0; i < 1000000; i++)
            heap = heap * 31 + i;
}

__attribute__((noinline)) void save_game(void)
{
    Sleep(STALL_MS);
    heap = 0;
}

void start(void)
{
    const char *last = GetCommandLineA();
    while (last[1])
        last++;
    void *device = GetDC(CreateWindowExA(0, "static", "game", VISIBLE, 0, 0, 64, 64, 0, 0, 0, 0));
    if (!SetPixelFormat(device, 1, 0) || !wglMakeCurrent(device, wglCreateContext(device)))
        ExitProcess(1);
    for (int frame = 0; frame <= FRAMES; frame++) {
        if (frame % 30 == 20 && *last == 'g')
            collect_garbage();
        if (frame % 30 == 20 && *last == 's')
            save_game();
        Sleep(16);
        SwapBuffers(device);
    }
    ExitProcess(0);
}
