/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one error domain. A message gives the cause and, where there is one, the remedy. */
#pragma once

#include <glib.h>
#include <glib/gi18n.h>
#include <stdbool.h>
#include <stdint.h>

#define FNTOP_ERROR fntop_error_quark()

enum error_code {
	ERROR_FAILED,
	ERROR_USAGE, /* the command line is wrong: exit status 2 */
	ERROR_UNSUPPORTED, /* this engine cannot do it here; another may */
	ERROR_BUSY, /* another user holds what is needed */
	ERROR_EXISTS, /* a save would replace a file */
	ERROR_CANCELLED, /* the user has called it off */
};

GQuark fntop_error_quark(void);

void error_set(GError **error, enum error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Both set `error` and give the value to return. */
#define fail(error, code, ...) (error_set(error, code, __VA_ARGS__), false)
#define fail_null(error, code, ...) (error_set(error, code, __VA_ARGS__), NULL)
