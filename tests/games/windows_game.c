/* Never run: test_pe.c reads it. */
__attribute__((noinline)) int collect_garbage(int n)
{
    volatile char heap[1000];
    heap[n] = 1;
    return heap[n];
}

__attribute__((noinline, dllexport)) int tick(int n)
{
    return collect_garbage(n) + 1;
}

int start(void)
{
    return tick(7) + 1;
}
