/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The bytes of one input. A pipe can be read only once, while the screens read their files again
 * at each change of the spec; so what comes from a pipe is kept in a nameless temporary file.
 */
#pragma once

#include "model/error.h"

typedef struct input input_t;
struct input *input_open(const char *path, GError **error); /* "-" is standard input */
void input_free(struct input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(input_t, input_free)

/* Appends up to `size` bytes, and perhaps none: it waits only a moment for a pipe. */
bool input_read(struct input *input, GString *buffer, size_t size, GError **error);
/* Converts `start`, all that was read so far, and every later read from UTF-16 to UTF-8. */
void input_decode_utf16(struct input *input, GString *start);
bool input_ended(const struct input *input);
double input_progress(const struct input *input);

/* Says that nothing will be read twice, so the rest of a pipe need not be kept. */
void input_pass_once(struct input *input);
/* A file that holds all that has been read, or more; it is lent. */
int input_file(const struct input *input);
bool input_is_pipe(const struct input *input);
