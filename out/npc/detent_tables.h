/* Detent runtime: the constants that appear in a machine's tables. */
#ifndef DETENT_TABLES_H
#define DETENT_TABLES_H

#if defined(DETENT_ABI) && (DETENT_ABI != 1)
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

/* A state's `kind`. A region that chooses one child has the `how` that it chooses by. */
enum { DETENT_KIND_PARALLEL = 5, DETENT_KIND_SHALLOW_HISTORY, DETENT_KIND_DEEP_HISTORY };

/* A row's `kind`. A plain row moves if it has a target. */
enum { DETENT_ROW_PLAIN, DETENT_ROW_KEEP, DETENT_ROW_PUSH, DETENT_ROW_RETURN, DETENT_ROW_DEFER };

#endif
