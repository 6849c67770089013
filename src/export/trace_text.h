/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of `perf ftrace trace`, which is the kernel's, written as a stream. */
#pragma once

#include <stdio.h>

#include "model/record.h"
#include "model/spec.h"

struct trace_text *trace_text_new(FILE *file, const struct spec *spec); /* copies the spec */
struct line_sink trace_text_sink(struct trace_text *text);
/* Flushes and frees. A reader that has gone away is no error. */
bool trace_text_finish(struct trace_text *text, GError **error);
