/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Feeds an assembler from a few words of text, and picks figures out of its result. */
#pragma once

#include "model/assembler.h"

/* Function keys 1 to 26 are labelled "a" to "z", and others "fN". */
extern const struct labeller script_labeller;

/* `settings` is "name=value name ...". It starts as a trace. */
struct spec *script_spec(const char *settings);
/*
 * Plays words that are separated by spaces:
 *   a(     enter a            )      leave the open call       )-2    and return -2
 *   )?     leave it before a hook can read its result       )v     or with none
 *   10     let 10 ns pass     @7     go on as thread 7         >7     switch to thread 7
 *   ^ .    into and out of a hard interrupt    ~      lose the next word    !      report a loss
 */
void script_play(struct assembler *assembler, const char *script);
struct snapshot *script_report(struct assembler *assembler);
struct graph *script_graph(const char *settings, const char *script);

/* A function that is not there has a tally of zeroes. */
struct tally script_tally(const struct graph *graph, const char *name);
/* Each path that has calls, in order of name: "a:1 a/b:2 a/^c:1". */
char *script_paths(const struct graph *graph);
