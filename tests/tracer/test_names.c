/* Demangling, of names that a target chooses. */
#include <glib.h>
#include <string.h>

#include "loader/probes/names.h"
#include "tests/support/unit.h"

static void assert_reads_as(const char *symbol, const char *expected)
{
    char *name = wt_demangle(symbol);
    assert_string_equal(name, expected);
    g_free(name);
}

TEST(c_cpp_and_rust_names_read_as_in_their_source)
{
    assert_reads_as("main", "main");
    assert_reads_as("_ZN7physics10step_worldEd", "physics::step_world");
    assert_reads_as("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write");
    assert_reads_as("_RNvC4game4tick", "game::tick");
}

/* f<A<int, int>, A<that, that>, ...>, which would print as 2^35 ints. */
TEST(a_name_that_doubles_itself_is_cut_short)
{
    GString *symbol = g_string_new("_Z1fI1AIiiE");
    for (const char *last = "123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *last; last++)
        g_string_append_printf(symbol, "S0_IS%c_S%c_E", *last, *last);
    char *name = wt_demangle(g_string_append(symbol, "Evv")->str);
    assert_true(g_str_has_prefix(name, "f<A<int, int>, A<A<int, int>, A<int, int> >"));
    assert_true(strlen(name) < 8192);
    g_free(name);
    g_string_free(symbol, TRUE);
}
