/* Detent runtime: the engine, which walks a machine's constant tables.

   A generated source includes this file once for each machine that needs it, after defining

     DETENT_(name)     the machine's own copy of an engine name
     DETENT_MACHINE    its instance type
     DETENT_STATE      its state type
     DETENT_FEATURES   the features below that it uses

   and its tables. Every function is static and sees those tables as constants, so a machine pays only for what it
   uses. Nothing recurses: states are numbered in document order, and a walk needs only `parent` and `last`. */

#ifndef DETENT_ENGINE_H
#define DETENT_ENGINE_H

#include "detent_math.h"
#include "detent_port.h"

#if DETENT_ABI != 1
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

#define DETENT_NESTED 0x1UL        /* states have `parent` and `last` */
#define DETENT_PARALLEL 0x2UL      /* states have `slot` and `width`, and a target may be a group */
#define DETENT_FAULTS 0x4UL        /* an action may stop the machine */
#define DETENT_ENTRIES 0x8UL       /* states have `enter` */
#define DETENT_EXITS 0x10UL        /* states have `exit` */
#define DETENT_CHOICES 0x20UL      /* states have `kind` and `initial`: regions choose at run time */
#define DETENT_INITIALS 0x40UL     /* states have `on_initial` */
#define DETENT_MEMORY 0x80UL       /* states have `memory` */
#define DETENT_HISTORY 0x100UL     /* histories follow the root in the table of states */
#define DETENT_SCORES 0x200UL      /* regions may choose by utility */
#define DETENT_RANDOM 0x400UL      /* the instance has a generator */
#define DETENT_STACK 0x800UL       /* states have `discard`, and the instance a stack */
#define DETENT_STIRS 0x1000UL      /* the instance notes which regions have moved in this tick */
#define DETENT_ROWS 0x2000UL       /* states have `rows` and `row_count`: the engine scans, too */
#define DETENT_ANY_ROWS 0x4000UL   /* states have `any_count` */
#define DETENT_ROW_KINDS 0x8000UL  /* rows have `kind` */
#define DETENT_GUARDS 0x10000UL    /* rows have `guard` */
#define DETENT_ACTIONS 0x20000UL   /* rows have `action` */
#define DETENT_NOTICES 0x40000UL   /* rows have `notice` */
#define DETENT_APPLIES 0x80000UL   /* events apply statuses */
#define DETENT_WILDCARD 0x100000UL /* a row may take every event */
#define DETENT_TICK_ROWS 0x200000UL
#define DETENT_PACKED 0x400000UL /* the members of a row are bit-fields */

#define DETENT_HAS(features) (((DETENT_FEATURES) & (features)) != 0UL)

/* The root is numbered after the last state. In a slot or a search it also stands for "no state". */
#define DETENT_ROOT ((unsigned)DETENT_(root))
#define DETENT_SLOTS ((unsigned)DETENT_(slot_count))

#endif

#ifdef DETENT_MACHINE

#include "detent_chart.h"

#if DETENT_HAS(DETENT_STACK)
#include "detent_stack.h"
#endif
#if DETENT_HAS(DETENT_CHOICES)
#include "detent_choose.h"
#endif
#if DETENT_HAS(DETENT_ROWS)
#include "detent_rows.h"
#endif

#undef DETENT_
#undef DETENT_OF
#undef DETENT_MACHINE
#undef DETENT_STATE
#undef DETENT_FEATURES

#endif
