#include "engine/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define MAX_BUDGET_MIB 1e9
#define MAX_RAM_MOVES 1024
#define DEFAULT_THREADS 4

const char options_help[] =
    "usage: wtrace-engine --model FILE (--prompt TEXT | --prompts FILE) [OPTION...]\n"
    "       wtrace-engine make-model -o FILE [OPTION...]\n"
    "\n"
    "Decodes a GGUF llama model greedily, as a real workload for wtrace.\n"
    "\n"
    "  --model FILE          the model, dense or a mixture of experts\n"
    "  --prompt TEXT         one request\n"
    "  --prompts FILE        one request a line; - is standard input\n"
    "  -n, --tokens N        tokens to generate for each request (128)\n"
    "  --repeat N            rounds of the prompts (1); 0 runs until a signal\n"
    "  --parallel N          requests to decode in one batch, up to 32 (1)\n"
    "  --spec K              drafts to verify in each window, up to 31 (0: none)\n"
    "  --draft SOURCE        lookup, model, or auto: lookup, else the model (auto)\n"
    "  --threads N           threads that compute (one for each CPU, up to 4)\n"
    "  --device NAME         where the top tier is: cpu, cuda or hip (cpu)\n"
    "  --vram-mib X          the top tier's budget (0 on the CPU, every expert on a GPU)\n"
    "  --ram-mib X           the RAM tier's budget (every expert); the rest stay in the file\n"
    "  --mmap                use experts from a mapping of the file, in place of the RAM tier\n"
    "  --adapt-async 0|1     adapt the top tier beside the next window, not the draft (0)\n"
    "  --inspect             print each prompt's tokens and next logits, and generate nothing\n"
    "  --help, --version\n"
    "\n"
    "make-model writes a mixture of experts with random weights:\n"
    "  -o, --output FILE     where\n"
    "  --size-mib N          at least this large (64)\n"
    "  --seed N              of the weights (1)\n"
    "  --type TYPE           of the weights (Q8_0):" WEIGHT_NAMES "\n"
    "  --experts N           in each layer (16)\n"
    "  --experts-used N      for each token (2)\n"
    "\n"
    "environment:\n"
    "  STRATA_WINDOW_TRACE=FILE  write a record of each window\n"
    "  STRATA_DECODE_TIMING=1    print a line of timings for each request\n"
    "  STRATA_RAM_ADAPT=N        move up to N experts into RAM at each boundary\n";

enum {
    OPT_HELP = 256,
    OPT_VERSION,
    OPT_MODEL,
    OPT_PROMPT,
    OPT_PROMPTS,
    OPT_REPEAT,
    OPT_PARALLEL,
    OPT_SPEC,
    OPT_DRAFT,
    OPT_THREADS,
    OPT_DEVICE,
    OPT_VRAM,
    OPT_RAM,
    OPT_MMAP,
    OPT_ASYNC,
    OPT_INSPECT,
    OPT_SIZE,
    OPT_SEED,
    OPT_TYPE,
    OPT_EXPERTS,
    OPT_USED
};

static const struct option serve_options[] = {{"help", no_argument, NULL, OPT_HELP},
                                              {"version", no_argument, NULL, OPT_VERSION},
                                              {"model", required_argument, NULL, OPT_MODEL},
                                              {"prompt", required_argument, NULL, OPT_PROMPT},
                                              {"prompts", required_argument, NULL, OPT_PROMPTS},
                                              {"tokens", required_argument, NULL, 'n'},
                                              {"repeat", required_argument, NULL, OPT_REPEAT},
                                              {"parallel", required_argument, NULL, OPT_PARALLEL},
                                              {"spec", required_argument, NULL, OPT_SPEC},
                                              {"draft", required_argument, NULL, OPT_DRAFT},
                                              {"threads", required_argument, NULL, OPT_THREADS},
                                              {"device", required_argument, NULL, OPT_DEVICE},
                                              {"vram-mib", required_argument, NULL, OPT_VRAM},
                                              {"ram-mib", required_argument, NULL, OPT_RAM},
                                              {"mmap", no_argument, NULL, OPT_MMAP},
                                              {"adapt-async", required_argument, NULL, OPT_ASYNC},
                                              {"inspect", no_argument, NULL, OPT_INSPECT},
                                              {0}};

static const struct option recipe_options[] = {{"help", no_argument, NULL, OPT_HELP},
                                               {"version", no_argument, NULL, OPT_VERSION},
                                               {"output", required_argument, NULL, 'o'},
                                               {"size-mib", required_argument, NULL, OPT_SIZE},
                                               {"seed", required_argument, NULL, OPT_SEED},
                                               {"type", required_argument, NULL, OPT_TYPE},
                                               {"experts", required_argument, NULL, OPT_EXPERTS},
                                               {"experts-used", required_argument, NULL, OPT_USED},
                                               {0}};

static bool whole(const char *name, const char *text, size_t least, size_t most, size_t *value,
                  struct failure *failure)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || *value < least || *value > most)
        return FAIL(failure, "%s takes a whole number from %zu to %zu, not \"%s\"", name, least,
                    most, text);
    return true;
}

static bool on_or_off(const char *name, const char *text, bool *value, struct failure *failure)
{
    size_t number;
    if (!whole(name, text, 0, 1, &number, failure))
        return false;
    *value = number;
    return true;
}

static bool budget(const char *name, const char *text, size_t *bytes, struct failure *failure)
{
    char *end;
    const double mib = strtod(text, &end);
    if (end == text || *end || !(mib >= 0 && mib <= MAX_BUDGET_MIB))
        return FAIL(failure, "%s takes a number from 0 to %.0f, not \"%s\"", name, MAX_BUDGET_MIB,
                    text);
    *bytes = (size_t)(mib * (1 << 20));
    return true;
}

static bool one_of(const char *name, const char *text, const char *const words[3], size_t *index,
                   struct failure *failure)
{
    for (*index = 0; *index < 3; ++*index)
        if (!strcmp(text, words[*index]))
            return true;
    return FAIL(failure, "%s takes %s, %s or %s, not \"%s\"", name, words[0], words[1], words[2],
                text);
}

static bool take_serve_option(struct serve_settings *serve, int code, const char *text,
                              struct failure *failure)
{
    static const char *const devices[] = {"cpu", "cuda", "hip"};
    static const char *const sources[] = {
        [DRAFT_AUTO] = "auto", [DRAFT_LOOKUP] = "lookup", [DRAFT_MODEL] = "model"};
    size_t index;
    switch (code) {
    case 'n':
        return whole("-n", text, 1, INT32_MAX, &serve->decode.tokens, failure);
    case OPT_REPEAT:
        return whole("--repeat", text, 0, INT32_MAX, &serve->rounds, failure);
    case OPT_PARALLEL:
        return whole("--parallel", text, 1, MAX_BATCH, &serve->parallel, failure);
    case OPT_SPEC:
        return whole("--spec", text, 0, MAX_DRAFTS, &serve->decode.drafts, failure);
    case OPT_THREADS:
        return whole("--threads", text, 1, MAX_THREADS, &serve->engine.threads, failure);
    case OPT_VRAM:
        return budget("--vram-mib", text, &serve->engine.vram_bytes, failure);
    case OPT_RAM:
        return budget("--ram-mib", text, &serve->engine.ram_bytes, failure);
    case OPT_ASYNC:
        return on_or_off("--adapt-async", text, &serve->decode.adapt_async, failure);
    case OPT_DRAFT:
        if (!one_of("--draft", text, sources, &index, failure))
            return false;
        serve->decode.source = (enum draft_source)index;
        break;
    case OPT_DEVICE:
        if (!one_of("--device", text, devices, &index, failure))
            return false;
        serve->engine.gpu = index ? devices[index] : NULL;
        break;
    case OPT_MODEL:
        serve->engine.model = text;
        break;
    case OPT_PROMPT:
        serve->prompt = text;
        break;
    case OPT_PROMPTS:
        serve->prompts = text;
        break;
    case OPT_MMAP:
        serve->engine.mapped = true;
        break;
    case OPT_INSPECT:
        serve->inspect = true;
        break;
    }
    return true;
}

static bool take_recipe_option(struct recipe *recipe, int code, const char *text,
                               struct failure *failure)
{
    switch (code) {
    case OPT_SIZE:
        return whole("--size-mib", text, 1, MAX_SIZE_MIB, &recipe->size_mib, failure);
    case OPT_SEED:
        return whole("--seed", text, 0, SIZE_MAX, &recipe->seed, failure);
    case OPT_EXPERTS:
        return whole("--experts", text, 2, MAX_EXPERTS, &recipe->experts, failure);
    case OPT_USED:
        return whole("--experts-used", text, 1, MAX_USED, &recipe->used, failure);
    case OPT_TYPE:
        recipe->format = weight_format_named(text);
        return recipe->format ||
               FAIL(failure, "--type takes one of" WEIGHT_NAMES ", not \"%s\"", text);
    default:
        recipe->path = text;
        return true;
    }
}

static const char *variable(const char *name)
{
    const char *text = getenv(name);
    return text && *text ? text : "0";
}

static bool finish_serve(struct serve_settings *serve, struct failure *failure)
{
    struct engine_settings *engine = &serve->engine;
    if (!engine->model)
        return FAIL(failure, "--model FILE is required");
    if (!serve->prompt == !serve->prompts)
        return FAIL(failure, "give either --prompt TEXT or --prompts FILE");
    if (engine->mapped && engine->ram_bytes != NO_BUDGET)
        return FAIL(failure, "--mmap leaves RAM to the kernel, so it cannot go with --ram-mib");
    if (serve->parallel > 1 &&
        (serve->decode.drafts || serve->decode.adapt_async || serve->inspect))
        return FAIL(failure, "--parallel cannot go with --spec, --adapt-async 1 or --inspect");
    if (!engine->gpu && engine->vram_bytes == NO_BUDGET)
        engine->vram_bytes = 0;
    return on_or_off("STRATA_DECODE_TIMING", variable("STRATA_DECODE_TIMING"),
                     &serve->decode.timing, failure) &&
           whole("STRATA_RAM_ADAPT", variable("STRATA_RAM_ADAPT"), 0, MAX_RAM_MOVES,
                 &engine->ram_moves, failure);
}

static bool finish_recipe(const struct recipe *recipe, struct failure *failure)
{
    if (!recipe->path)
        return FAIL(failure, "make-model needs -o FILE");
    return recipe->used <= recipe->experts ||
           FAIL(failure, "--experts-used is more than --experts");
}

static struct options defaults(void)
{
    cpu_set_t cpus;
    size_t threads = DEFAULT_THREADS;
    if (!sched_getaffinity(0, sizeof cpus, &cpus) && CPU_COUNT(&cpus) < DEFAULT_THREADS)
        threads = (size_t)CPU_COUNT(&cpus);
    return (struct options){
        .serve = {.engine = {.threads = threads, .vram_bytes = NO_BUDGET, .ram_bytes = NO_BUDGET},
                  .decode.tokens = 128,
                  .rounds = 1},
        .recipe = {.format = weight_format_of(WEIGHT_Q8_0),
                   .size_mib = 64,
                   .seed = 1,
                   .experts = 16,
                   .used = 2}};
}

bool options_parse(struct options *options, int argc, char **argv, struct failure *failure)
{
    const bool making = argc > 1 && !strcmp(argv[1], "make-model");
    *options = defaults();
    options->command = making ? COMMAND_MAKE_MODEL : COMMAND_SERVE;
    optind = making ? 2 : 1;
    for (;;) {
        const char *word = argv[optind];
        const int code = getopt_long(
            argc, argv, making ? "+:o:" : "+:n:", making ? recipe_options : serve_options, NULL);
        if (code == -1)
            break;
        if (code == OPT_HELP || code == OPT_VERSION) {
            options->command = code == OPT_HELP ? COMMAND_HELP : COMMAND_VERSION;
            return true;
        }
        if (code == ':' || code == '?')
            return FAIL(failure, code == ':' ? "%s needs a value" : "unknown option %s", word);
        if (making ? !take_recipe_option(&options->recipe, code, optarg, failure)
                   : !take_serve_option(&options->serve, code, optarg, failure))
            return false;
    }
    if (optind < argc)
        return FAIL(failure, "unexpected argument \"%s\"", argv[optind]);
    return making ? finish_recipe(&options->recipe, failure)
                  : finish_serve(&options->serve, failure);
}
