/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "decode/snapshot_json.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(snapshot_t) snapshot = snapshot_json_read((const char *)data, size, &error);

	g_assert_true(!snapshot != !error);
	if (snapshot)
		fuzz_use(snapshot);
	return 0;
}
