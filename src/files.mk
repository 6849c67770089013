libmodel_a_SOURCES += \
	src/model/diff.c \
	src/model/merge.c \
	src/model/narrow.c \
	src/model/schema.c
libdecode_a_SOURCES += \
	src/decode/names.c \
	src/decode/snapshot_json.c \
	src/decode/snapshot_verify.c \
	src/decode/text_event.c \
	src/decode/text_line.c \
	src/decode/text_reader.c \
	src/decode/text_records.c
libkernel_a_SOURCES += \
	src/kernel/identity.c
libcollect_a_SOURCES += \
	src/collect/files.c \
	src/collect/import_dat.c \
	src/collect/import_records.c \
	src/collect/import_snapshot.c \
	src/collect/import_text.c \
	src/collect/input.c
libexport_a_SOURCES += \
	src/export/csv.c \
	src/export/diff_text.c \
	src/export/export.c \
	src/export/folded.c \
	src/export/html.c \
	src/export/html_flame.c \
	src/export/metrics.c \
	src/export/output.c \
	src/export/perf_text.c \
	src/export/quote.c \
	src/export/recorder.c \
	src/export/snapshot_json.c \
	src/export/spout.c \
	src/export/trace_event.c

samples = tests/unit/samples.c tests/unit/sameness.c
check_PROGRAMS += \
	tests/unit/test-compare \
	tests/unit/test-import \
	tests/unit/test-saving \
	tests/unit/test-snapshot
check_PROGRAMS += tests/screens/test-reopened
tests_screens_test_reopened_SOURCES = tests/screens/test-reopened.c tests/unit/samples.c
tests_screens_test_reopened_LDADD = libstage.a $(all_libraries)
tests_unit_test_compare_SOURCES = tests/unit/test-compare.c $(samples)
tests_unit_test_import_SOURCES = tests/unit/test-import.c $(samples)
tests_unit_test_saving_SOURCES = tests/unit/test-saving.c $(samples)
tests_unit_test_snapshot_SOURCES = tests/unit/test-snapshot.c $(samples)

# tests/fuzz/run builds these with clang and the sanitizers.
EXTRA_PROGRAMS = tests/fuzz/fuzz-snapshot tests/fuzz/fuzz-subbuffer tests/fuzz/fuzz-text
fuzz_sources = tests/fuzz/fuzz.c src/kernel/identity.c
fuzz_libraries = libexport.a libdecode.a $(model_libraries) $(KERNEL_LIBS) $(FILES_LIBS)
tests_fuzz_fuzz_snapshot_SOURCES = tests/fuzz/fuzz-snapshot.c $(fuzz_sources)
tests_fuzz_fuzz_snapshot_LDADD = $(fuzz_libraries)
tests_fuzz_fuzz_snapshot_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_fuzz_subbuffer_SOURCES = tests/fuzz/fuzz-subbuffer.c $(fuzz_sources)
tests_fuzz_fuzz_subbuffer_LDADD = $(fuzz_libraries)
tests_fuzz_fuzz_subbuffer_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_fuzz_text_SOURCES = tests/fuzz/fuzz-text.c $(fuzz_sources)
tests_fuzz_fuzz_text_LDADD = $(fuzz_libraries)
tests_fuzz_fuzz_text_LDFLAGS = -fsanitize=fuzzer

EXTRA_PROGRAMS += tests/bench/bench-snapshot
tests_bench_bench_snapshot_SOURCES = tests/bench/bench-snapshot.c tests/unit/samples.c

include $(srcdir)/man/man.mk

# The tarball holds every header, and all else of the tests but what was compiled.
distributed = bpf/*.[ch] src/*.h src/*/*.h ui/*.h ui/*/*.h docs/* tests/run tests/release tests/*/*.[ch] \
	tests/*/*.sh tests/fixtures $(addprefix debian/,changelog control copyright docs rules source) \
	.clang-format .clang-tidy .ci
EXTRA_DIST += $(wildcard $(addprefix $(srcdir)/,$(distributed))) \
	$(shell grep -rlsI '^.!/' $(srcdir)/tests)

# Everything of the program but the link, for a cross compiler that has no libraries.
.PHONY: objects
objects: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) $(noinst_LIBRARIES) $(fntop_OBJECTS)
