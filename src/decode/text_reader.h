/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the text of a trace, in pieces of any size, into an assembler of its own. */
#pragma once

#include "model/assembler.h"

#define TEXT_MAX_LINE 65536

/* The reader supplies the setup's labeller. */
typedef struct text_reader text_reader_t;
struct text_reader *text_reader_new(const struct assembler_setup *setup);
void text_reader_free(struct text_reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(text_reader_t, text_reader_free)

struct assembler *text_reader_assembler(struct text_reader *reader);

/* The first piece should be large: it is searched for the threads that run at the start. */
void text_reader_take(struct text_reader *reader, const char *text, size_t length);
/* Fails if the text held no trace. */
bool text_reader_end(struct text_reader *reader, GError **error);

void text_reader_report(struct text_reader *reader, struct snapshot *snapshot);
