/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names and globs that select functions, with the same meaning for every engine and file. */
#pragma once

#include "model/error.h"

/*
 * `pattern` is GLOB or GLOB:mod:GLOB, and `module` is NULL for built-in code. A plain name also
 * covers the compiler's whole-function clones of it (.isra, .constprop), but not the pieces
 * (.part, .cold), which run inside a call that is counted already.
 */
bool pattern_matches(const char *pattern, const char *name, const char *module);
/* The same for "name" or "name [module]", and any of a list of patterns. */
bool patterns_match_label(GStrv patterns, const char *label);

bool pattern_is_glob(const char *pattern);
/* PATH:SYMBOL names a user-space function. */
bool pattern_is_user(const char *pattern);
/* Whether a function is a .part or .cold piece of another. */
bool function_is_piece(const char *name);

char *function_label(const char *name, const char *module); /* "name [module]" */
char *label_pattern(const char *label); /* the pattern that selects just that function */
char *label_split(char *label); /* cuts it after the name; returns the module, or NULL */
