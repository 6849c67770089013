/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns parsed lines into call records, supplying what the text leaves to be inferred. */
#pragma once

#include "decode/names.h"
#include "model/assembler.h"

struct text_records *text_records_new(struct assembler *assembler, struct names *names);
void text_records_free(struct text_records *records);

/* A switch further on tells which thread ran on its CPU from the start. */
void text_records_foresee(struct text_records *records, const struct text_line *line);
/* Returns false if the line makes no sense where it stands. */
bool text_records_take(struct text_records *records, const struct text_line *line);
/* Records reach the assembler in batches. `ended` also gives it a stack trace that might go on. */
void text_records_flush(struct text_records *records, bool ended);
