/* A process's service or container, from its cgroups. */
#include "tests/support/unit.h"

#include "loader/process/scope.h"

#define ID "4f6c2a9b1d3e5f708192a3b4c5d6e7f8091a2b3c4d5e6f708192a3b4c5d6e7f8"

TEST(a_container_comes_before_a_service_and_the_innermost_service_counts)
{
    static const char *const cases[][2] = {
        {"0::/system.slice/ollama.service\n", "ollama.service"},
        {"0::/user.slice/user-1000.slice/user@1000.service/app.slice/app-steam.scope\n",
         "app-steam.scope"},
        {"0::/system.slice/llama@big.service/workers\n", "llama@big.service"},
        {"0::/system.slice/docker-" ID ".scope\n", "4f6c2a9b1d3e"},
        {"5:cpu:/docker/" ID "\n1:name=systemd:/system.slice/containerd.service\n", "4f6c2a9b1d3e"},
        {"0::/kubepods.slice/kubepods-pod1.slice/cri-containerd-" ID ".scope\n", "4f6c2a9b1d3e"},
        {"0::/\n", ""},
        {"0::/\xff\xfe\n", ""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char unit[64];
        wt_unit_in(cases[i][0], unit, sizeof unit);
        assert_string_equal(unit, cases[i][1]);
    }
}
