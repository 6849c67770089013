/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Numbers and outside text as the file formats need them. None uses the locale. */
#pragma once

#include "model/error.h"

void quote_number(GString *out, uint64_t number);
/* number / 10^decimals, exactly and without trailing zeros. */
void quote_decimal(GString *out, uint64_t number, unsigned int decimals);

/* Each shows bytes that are not UTF-8 as \xNN, as the screens do. */
void quote_json(GString *out, const char *text); /* with its quotes; NULL is null */
void quote_csv(GString *out, const char *text); /* one cell, never a formula */
void quote_html(GString *out, const char *text); /* for content and attributes */
void quote_label(GString *out, const char *text); /* a metric's label value, with its quotes */
