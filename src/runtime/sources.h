/* The kernel sources, embedded at build time under their paths below src/. */
#ifndef TW_RUNTIME_SOURCES_H
#define TW_RUNTIME_SOURCES_H

extern const int tw_source_count;
extern const char *const tw_source_names[];
extern const char *const tw_source_texts[];

/* The SHA-256 of them all, in hexadecimal. */
extern const char tw_source_digest[];

#endif
