/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The last byte chooses the settings, and the first where the text is split in two pieces. */
#include "decode/text_reader.h"
#include "tests/fuzz/fuzz.h"

static void take_copy(struct text_reader *reader, const uint8_t *data, size_t size)
{
	g_autofree char *piece = g_memdup2(data, size);

	if (size)
		text_reader_take(reader, piece, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(spec_t) spec = fuzz_spec(size ? data[size - 1] : 0);
	g_autoptr(snapshot_t) snapshot = snapshot_new(spec);
	g_autoptr(text_reader_t) reader = text_reader_new(
		&(struct assembler_setup){ spec, spec->functions, .lone_exits = true });
	size_t split = size ? size - size * data[0] / 256 : 0;

	take_copy(reader, data, split);
	take_copy(reader, data + split, size - split);
	text_reader_end(reader, NULL);
	text_reader_report(reader, snapshot);
	fuzz_use(snapshot);
	return 0;
}
