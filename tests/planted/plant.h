/* A loop on the public SDK with one planted cause, or with none. Its options say which, and give
 * it a size, a period and names. */
#ifndef WT_TESTS_PLANTED_PLANT_H
#define WT_TESTS_PLANTED_PLANT_H

#include <stdbool.h>
#include <sys/types.h>

struct options {
    double work_ms;  /* of an ordinary span */
    double size_ms;  /* of the trouble */
    double every_ms; /* from one time to the next */
    double seconds;
    int function, depth; /* see suspect() */
    const char *name;    /* of the guilty thread or process */
    const char *path;
};

extern struct options options;
extern int tokens; /* in the next window */

struct plant {
    const char *name;
    void (*set_up)(void), (*step)(void); /* either may be NULL; a step follows the usual work */
};

/* Each ends with a zeroed row. */
extern const struct plant wait_plants[], cpu_plants[], memory_plants[], healthy_plants[];

double elapsed_ms(void);

/* True once in each period, and never in the first. */
bool is_due(void);

void burn(double ms);
void sleep_ms(double ms);
void ordinary_work(double ms);
void innocent_work(double ms);

/* Calls `action` from the function that the verdict should name. */
void suspect(void (*action)(double ms), double ms);

/* Each runs `body` again and again, under that name, until the program ends. */
void start_thread(const char *name, void (*body)(void));
pid_t start_process(const char *name, void (*body)(void));

/* To the first or second of the CPUs that the program was given. */
void pin_to(int cpu);

/* A thread on the second CPU that spins until spin_for_job() gives it `job` to do. The caller moves
 * to the first CPU. */
void start_spinning_worker(const char *name, void (*job)(void));
void spin_for_job(void);

void send_byte(int fd);
void await_byte(int fd);

/* Ends the program if a call has failed. */
void must(bool has_worked, const char *what);

#endif
