/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/error.h"

GQuark fntop_error_quark(void)
{
	return g_quark_from_static_string("fntop-error");
}

void error_set(GError **error, enum error_code code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_propagate_error(error, g_error_new_valist(FNTOP_ERROR, code, format, arguments));
	va_end(arguments);
}
