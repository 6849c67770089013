/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the fuzzers share. */
#pragma once

#include "model/snapshot.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The settings that the bits of one byte of the input stand for. */
struct spec *fuzz_spec(uint8_t bits);
/* Does with a result all that fntop can, and aborts unless its saved form opens again. */
void fuzz_use(const struct snapshot *snapshot);
