/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A journal is a file that says how to undo changes to the top level of tracefs. Each change is
 * noted before it is made, so any process can undo it later.
 */
#pragma once

#include "model/error.h"

/* Notes that a control is about to change. It will be put back whatever it then holds. */
bool journal_note(const char *journal, const char *tracefs, const char *file, GError **error);
/* After the change: from now on it is put back only while it keeps its present value. */
void journal_seal(const char *journal, const char *tracefs, const char *file);
/* Whether a control holds the value that was sealed. */
bool journal_owns(const char *journal, const char *tracefs, const char *file);
/* Undoes the changes, the last first, and deletes the journal; or fails and keeps it. */
bool journal_undo(const char *journal, const char *tracefs);
