// A whole language model in a few lines, to show where the probes go. Each line of input is a
// request: the model learns from it which byte follows which, and goes on with it.
#include <algorithm>
#include <array>
#include <iostream>
#include <string>

#include <wtrace.h>

static std::array<std::array<int, 256>, 256> follows;

static void read_prompt(const std::string &text)
{
    for (size_t i = 1; i < text.size(); i++)
        follows[static_cast<unsigned char>(text[i - 1])][static_cast<unsigned char>(text[i])]++;
}

static char next_token(const std::string &text)
{
    const auto &scores = follows[static_cast<unsigned char>(text.back())];
    return static_cast<char>(std::max_element(scores.begin(), scores.end()) - scores.begin());
}

int main()
{
    wtrace_loop loop;
    wtrace_loop_init(&loop);
    for (std::string text; std::getline(std::cin, text);) {
        text += ' ';
        wtrace_request_begin(&loop, static_cast<int64_t>(text.size()));
        read_prompt(text);
        for (int n = 0; n < 32; n++) {
            wtrace_window_begin(&loop, static_cast<int64_t>(text.size()));
            wtrace_phase(&loop, WTRACE_RUN);
            text += next_token(text);
            wtrace_phase(&loop, WTRACE_COMMIT);
            std::cout << text.back() << std::flush;
            wtrace_window_end(&loop, 1, 0, 0);
        }
        wtrace_request_end(&loop);
        std::cout << std::endl;
    }
    wtrace_loop_close(&loop);
}
