/* The table on standard output, and one JSON object a line in a file. Rows appear as they are
 * measured, so an interrupted run keeps what it has. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <stdio.h>

#include "case.h"

typedef struct {
    const rig *rig;
    FILE *json; /* may be NULL */
    int wrong;
    /* Since the last summary: */
    int rows, compared;
    double log_speedups, worst_speedup;
    char worst_case[256];
} report;

void report_begin(report *out, const rig *r, FILE *json);
void report_row(report *out, const char *text, const result *measured);

/* Closes the table with the geometric mean and the worst case. */
void report_summary(report *out);

#endif
