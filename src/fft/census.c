/* Ranks with the same figures are listed together. Those whose boxes are alike share one program.
 */
#include "fft/census.h"

#include <stdlib.h>
#include <string.h>

enum { LISTED_RUNS = 4 };

typedef struct {
    int64_t arrays, scratch;
    tw_traffic sent[2]; /* forward and inverse */
} figures;

typedef struct {
    figures own;
    int64_t program_bytes;
    int next_pioneer; /* the next rank that is unlike all before it, if this one is */
    bool listed;
} entry;

static tw_status measure_program(const tw_itinerary *itinerary, const tw_target *target, int rank,
                                 entry *entries)
{
    int pioneer = 0;
    while (!tw_itinerary_are_alike(itinerary, pioneer, rank)) {
        if (!entries[pioneer].next_pioneer)
            entries[pioneer].next_pioneer = rank;
        pioneer = entries[pioneer].next_pioneer;
    }
    entries[rank].program_bytes = entries[pioneer].program_bytes;
    if (pioneer < rank)
        return TW_OK;
    tw_program program;
    const tw_status status =
        tw_program_create(itinerary, target->device, target->threads, rank, &program);
    entries[rank].program_bytes = tw_program_memory(&program) + program.table_bytes;
    tw_program_destroy(&program);
    return status;
}

static figures figures_of(const tw_itinerary *itinerary, int rank, int64_t program_bytes)
{
    const tw_fft_part *part = &itinerary->problem->parts[rank];
    figures own = {.arrays =
                       part->input_bytes + (itinerary->problem->in_place ? 0 : part->output_bytes),
                   .scratch = program_bytes + tw_itinerary_bytes(itinerary, rank)};
    for (int inverse = 0; inverse < 2; inverse++) {
        const tw_journey *journey = &itinerary->journeys[inverse];
        for (int i = 0; i < journey->count - 1; i++) {
            const tw_traffic sent = tw_exchange_traffic(&journey->exchanges[i], rank);
            own.sent[inverse].messages += sent.messages;
            own.sent[inverse].bytes += sent.bytes;
        }
    }
    return own;
}

/* "ranks 0 to 3, 8 and 120 more, each:", for `first` and the later ranks with its figures. */
static void list_ranks(FILE *out, entry *entries, int first, int ranks)
{
    int runs = 0, count = 0, more = 0;
    char list[LISTED_RUNS * 32] = "";
    for (int start = first, end = first; start < ranks; start = ++end) {
        for (; end < ranks && memcmp(&entries[end].own, &entries[first].own, sizeof(figures)) == 0;
             end++)
            entries[end].listed = true;
        count += end - start;
        const size_t used = strlen(list);
        if (end > start && runs++ < LISTED_RUNS)
            snprintf(list + used, sizeof list - used, end > start + 1 ? "%s%d to %d" : "%s%d",
                     used ? ", " : "", start, end - 1);
        else
            more += end - start;
    }
    fprintf(out, "rank%s %s", count > 1 ? "s" : "", list);
    if (more > 0)
        fprintf(out, " and %d more", more);
    fputs(count > 1 ? ", each:" : ":", out);
}

static void print_figures(FILE *out, const figures *own, bool exchanges)
{
    fprintf(out, " %s of memory (arrays %s, scratch %s)\n",
            tw_format_size(own->arrays + own->scratch).text, tw_format_size(own->arrays).text,
            tw_format_size(own->scratch).text);
    for (int inverse = 0; inverse < 2 && exchanges; inverse++) {
        const tw_traffic sent = own->sent[inverse];
        fprintf(out, "  %s: sends %s in %lld message%s\n", inverse ? "inverse" : "forward",
                tw_format_size(sent.bytes).text, (long long)sent.messages,
                sent.messages == 1 ? "" : "s");
    }
}

tw_status tw_print_census(FILE *out, const tw_itinerary *itinerary, const tw_target *target)
{
    const int ranks = itinerary->problem->ranks;
    entry *entries = calloc((size_t)ranks, sizeof *entries);
    tw_status status = entries ? TW_OK : tw_fail_memory();
    for (int rank = 0; rank < ranks && status == TW_OK; rank++) {
        status = measure_program(itinerary, target, rank, entries);
        entries[rank].own = figures_of(itinerary, rank, entries[rank].program_bytes);
    }
    for (int rank = 0; rank < ranks && status == TW_OK; rank++) {
        if (entries[rank].listed)
            continue;
        list_ranks(out, entries, rank, ranks);
        print_figures(out, &entries[rank].own, tw_itinerary_exchanges(itinerary));
    }
    int64_t most = 0;
    for (int rank = 0; rank < ranks && status == TW_OK; rank++)
        most = tw_max(most, entries[rank].own.arrays + entries[rank].own.scratch);
    fprintf(out, "the most on any rank: %s\n", tw_format_size(most).text);
    free(entries);
    return status;
}
