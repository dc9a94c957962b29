/* NVRTC compiles the reshape's kernel for each kind of word and each generation of GPU. */
#include <stdlib.h>
#include <string.h>

#include "reshape/mover.h"
#include "runtime/cuda/nvrtc.h"
#include "support/test.h"

enum { NEWEST_NVRTC = 13 };

TEST(every_word_compiles)
{
    static const int architectures[] = {75, 80, 90, 100, 120};
    static const tw_mover_desc words[] = {{.word_size = 1},
                                          {.word_size = 2},
                                          {.word_size = 4},
                                          {.word_size = 8},
                                          {.word_size = 16},
                                          {.word_size = 4, .adds = true},
                                          {.word_size = 8, .adds = true}};
    if (tw_nvrtc_load(NEWEST_NVRTC) != TW_OK)
        test_skip(tw_last_error());
    for (int i = 0; i < TW_LENGTH(words); i++) {
        void *binary;
        size_t size;
        assert_ok(tw_nvrtc_compile(tw_mover_source_of(&words[i]).text,
                                   architectures[i % TW_LENGTH(architectures)], &binary, &size));
        assert_non_null(memmem(binary, size, "tw_move", strlen("tw_move")));
        free(binary);
    }
}
