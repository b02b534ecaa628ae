/* Where a function's uprobe goes. The bytes and offsets are objdump's. */
#include "tests/support/unit.h"

#include "loader/probes/entry_site.h"

#define SITE(...) wt_entry_site((const uint8_t[WT_ENTRY_BYTES]){__VA_ARGS__})
#define ENDBR64 0xf3, 0x0f, 0x1e, 0xfa
#define TEST_RDI 0x48, 0x85, 0xff

TEST(an_entry_that_is_emulated_stays)
{
    assert_int_equal(SITE(0x53, 0x55), 0);       /* push %rbx */
    assert_int_equal(SITE(0x41, 0x57, 0x55), 0); /* push %r15 */
}

TEST(it_moves_past_a_landing_pad_and_a_check_of_an_argument)
{
    assert_int_equal(SITE(ENDBR64, 0x41, 0x57), 4);
    assert_int_equal(SITE(TEST_RDI, 0x74, 0x13), 3);
    assert_int_equal(SITE(ENDBR64, TEST_RDI, 0x0f, 0x84, 1, 2, 0, 0), 7);
    /* mov (%rdi),%rax; mov 0x10(%rax),%rax; test %rax,%rax; je */
    assert_int_equal(SITE(0x48, 0x8b, 0x07, 0x48, 0x8b, 0x40, 0x10, 0x48, 0x85, 0xc0, 0x74, 2), 10);
}

TEST(it_never_passes_a_change_to_an_argument_or_the_stack)
{
    assert_int_equal(SITE(ENDBR64, 0x48, 0x83, 0xec, 0x08, 0x53), 0); /* sub $8,%rsp */
    assert_int_equal(SITE(0x48, 0x8b, 0x3f, 0x53), 0);                /* mov (%rdi),%rdi */
    assert_int_equal(SITE(0x48, 0x8b, 0x7f, 0x50, 0x53), 0);          /* mov 0x50(%rdi),%rdi */
}

TEST(an_operand_is_not_taken_for_an_instruction)
{
    assert_int_equal(SITE(0x48, 0x8b, 0x47, 0x50, 0xc3), 0);          /* mov 0x50(%rdi),%rax; ret */
    assert_int_equal(SITE(0x48, 0x85, 0x47, 0x50, 0xc3), 0);          /* test %rax,0x50(%rdi) */
    assert_int_equal(SITE(0x48, 0x8b, 0x05, 0x50, 0, 0, 0, 0x53), 0); /* mov 0x50(%rip),%rax */
}

TEST(it_reads_no_further_than_it_was_given)
{
    assert_int_equal(SITE(ENDBR64, ENDBR64, ENDBR64, ENDBR64, ENDBR64, ENDBR64, ENDBR64, ENDBR64),
                     0);
}
