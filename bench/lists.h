/* The named lists of cases. */
#ifndef BENCH_LISTS_H
#define BENCH_LISTS_H

#include <stdbool.h>
#include <stdio.h>

typedef struct list list;

/* NULL if no list has that name. */
const list *list_find(const char *name);

/* Writes case number `index`, counting from 0. Returns false past the last one. */
bool list_case(const list *l, int index, char *text, size_t size);

/* Prints a line about each list. */
void lists_describe(FILE *file);

#endif
