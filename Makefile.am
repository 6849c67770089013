SUBDIRS = po
ACLOCAL_AMFLAGS = -I m4

# Libraries' headers count as system headers, so that the warnings are ours alone.
library_flags = $(GLIB_CFLAGS) $(KERNEL_CFLAGS) $(FILES_CFLAGS) $(CURSES_CFLAGS)
AM_CPPFLAGS = -include config.h -iquote $(srcdir)/src -iquote $(srcdir) -isystem skeletons \
	-DLOCALEDIR='"$(localedir)"' $(patsubst -I%,-isystem %,$(filter -I%,$(library_flags)))
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -Wno-missing-field-initializers $(WERROR)
AM_LDFLAGS = -Wl,--as-needed

# The layers, each linking only with those below it.
noinst_LIBRARIES = libmodel.a libdecode.a libkernel.a libcollect.a libexport.a libui.a
model_libraries = libmodel.a $(GLIB_LIBS) -lm
all_libraries = libui.a libexport.a libcollect.a libkernel.a libdecode.a $(model_libraries) \
	$(KERNEL_LIBS) $(FILES_LIBS) $(CURSES_LIBS)
LDADD = $(all_libraries)

bin_PROGRAMS = fntop
fntop_SOURCES = \
	src/batch.c \
	src/cli.c \
	src/doctor.c \
	src/main.c \
	src/screens.c \
	src/session.c

libmodel_a_SOURCES = \
	src/model/assembler.c \
	src/model/blame.c \
	src/model/call.c \
	src/model/calltree.c \
	src/model/catalog.c \
	src/model/columns.c \
	src/model/condition.c \
	src/model/contrast.c \
	src/model/detail.c \
	src/model/diff.c \
	src/model/error.c \
	src/model/graph.c \
	src/model/health.c \
	src/model/histogram.c \
	src/model/merge.c \
	src/model/meter.c \
	src/model/narrow.c \
	src/model/pair.c \
	src/model/pattern.c \
	src/model/schema.c \
	src/model/scribe.c \
	src/model/settings.c \
	src/model/sieve.c \
	src/model/snapshot.c \
	src/model/spec.c \
	src/model/stacks.c \
	src/model/text.c \
	src/model/value.c \
	src/model/watch.c

libdecode_a_SOURCES = \
	src/decode/burst.c \
	src/decode/decoder.c \
	src/decode/halves.c \
	src/decode/merger.c \
	src/decode/names.c \
	src/decode/snapshot_json.c \
	src/decode/snapshot_verify.c \
	src/decode/text_event.c \
	src/decode/text_line.c \
	src/decode/text_reader.c \
	src/decode/text_records.c

libkernel_a_SOURCES = \
	src/kernel/claims.c \
	src/kernel/command.c \
	src/kernel/control.c \
	src/kernel/events.c \
	src/kernel/functions.c \
	src/kernel/gate.c \
	src/kernel/guardian.c \
	src/kernel/identity.c \
	src/kernel/instance.c \
	src/kernel/journal.c \
	src/kernel/kernel.c \
	src/kernel/link.c \
	src/kernel/ring.c \
	src/kernel/symbols.c \
	src/kernel/tasks.c \
	src/kernel/types.c \
	src/kernel/user.c

libcollect_a_SOURCES = \
	src/collect/annotator.c \
	src/collect/bpf_graph.c \
	src/collect/calibration.c \
	src/collect/candidates.c \
	src/collect/collector.c \
	src/collect/errand.c \
	src/collect/files.c \
	src/collect/ftrace.c \
	src/collect/ftrace_hooks.c \
	src/collect/ftrace_targets.c \
	src/collect/graph.c \
	src/collect/hookset.c \
	src/collect/import_dat.c \
	src/collect/import_records.c \
	src/collect/import_snapshot.c \
	src/collect/import_text.c \
	src/collect/input.c \
	src/collect/job.c \
	src/collect/jobs.c \
	src/collect/ledger.c \
	src/collect/lesson.c \
	src/collect/light.c \
	src/collect/lookup.c \
	src/collect/probe_events.c \
	src/collect/probe_sums.c \
	src/collect/probes.c \
	src/collect/progress.c \
	src/collect/recording.c \
	src/collect/selection.c \
	src/collect/survey.c \
	src/collect/watch_cause.c \
	src/collect/watch_hooks.c \
	src/collect/watch_keys.c \
	src/collect/watch_labels.c \
	src/collect/watch_pairs.c \
	src/collect/watch_plan.c \
	src/collect/watch_source.c \
	src/collect/watch_tally.c

libexport_a_SOURCES = \
	src/export/csv.c \
	src/export/diff_text.c \
	src/export/export.c \
	src/export/folded.c \
	src/export/html.c \
	src/export/html_flame.c \
	src/export/latency_text.c \
	src/export/metrics.c \
	src/export/output.c \
	src/export/perf_text.c \
	src/export/profile_text.c \
	src/export/quote.c \
	src/export/recorder.c \
	src/export/snapshot_json.c \
	src/export/spout.c \
	src/export/trace_event.c \
	src/export/trace_text.c

libui_a_SOURCES = \
	ui/actions.c \
	ui/finder.c \
	ui/frame.c \
	ui/loop.c \
	ui/navigate.c \
	ui/preferences.c \
	ui/request.c \
	ui/save.c \
	ui/terminal.c \
	ui/ui.c \
	ui/views/calls.c \
	ui/views/changes.c \
	ui/views/contrast.c \
	ui/views/flame.c \
	ui/views/heat.c \
	ui/views/histogram.c \
	ui/views/latency.c \
	ui/views/lines.c \
	ui/views/options.c \
	ui/views/pages.c \
	ui/views/parts.c \
	ui/views/picker.c \
	ui/views/picker_actions.c \
	ui/views/profile.c \
	ui/views/trace.c \
	ui/views/tree.c \
	ui/views/waits.c \
	ui/widgets/canvas.c \
	ui/widgets/editor.c \
	ui/widgets/meter.c \
	ui/widgets/order.c \
	ui/widgets/sheet.c \
	ui/widgets/sheet_draw.c

# bpf/NAME.bpf.c becomes <NAME.skel.h>.
skeletons = skeletons/follow.skel.h skeletons/tasks.skel.h skeletons/watch.skel.h \
	skeletons/graph.skel.h skeletons/graph_early.skel.h
BUILT_SOURCES = $(skeletons) skeletons/syscall_names.h
CLEANFILES = $(BUILT_SOURCES) $(skeletons:.skel.h=.bpf.o)
bpf_flags = -target bpf -mcpu=v3 -g -O2 -Wall -Wextra -Wno-unused-parameter $(WERROR) \
	-D__TARGET_ARCH_$(BPF_ARCH) -iquote $(srcdir) -idirafter /usr/include/$(MULTIARCH) \
	-idirafter /usr/$(MULTIARCH)/include

.PRECIOUS: skeletons/%.bpf.o
skeletons/%.bpf.o: $(srcdir)/bpf/%.bpf.c $(wildcard $(srcdir)/bpf/*.h)
	$(AM_V_GEN)$(MKDIR_P) skeletons && $(CLANG) $(bpf_flags) -c $< -o $@.tmp && \
		$(BPFTOOL) gen object $@ $@.tmp && rm $@.tmp
skeletons/%.skel.h: skeletons/%.bpf.o
	$(AM_V_GEN)$(BPFTOOL) gen skeleton $< name $*_bpf >$@.tmp && mv $@.tmp $@

# The C library knows the number of each system call, but only by name.
skeletons/syscall_names.h:
	$(AM_V_GEN)$(MKDIR_P) skeletons && echo '#include <sys/syscall.h>' | $(CC) -E -dM - | \
		sed -n 's/^#define SYS_\([a-z0-9_]*\) .*/[SYS_\1] = "\1",/p' | sort >$@

# tests/run runs each tests/*/test-NAME, which prints TAP, and then the guests.
workloads = tests/workloads/calls tests/workloads/truth tests/workloads/user
check_PROGRAMS = $(workloads) tests/unit/test-histogram tests/unit/test-spec
tests_unit_test_spec_SOURCES = tests/unit/test-spec.c src/cli.c

# Static, so that they make no calls but their own.
tests_workloads_calls_LDADD =
tests_workloads_calls_LDFLAGS = -static
tests_workloads_truth_LDADD =
tests_workloads_truth_LDFLAGS = -static -pthread
tests_workloads_user_LDADD =

.PHONY: workloads test-programs print-c-flags print-bpf-flags
workloads: $(workloads)
test-programs: $(check_PROGRAMS)
print-c-flags:
	$(info $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(AM_CFLAGS))
print-bpf-flags:
	$(info $(bpf_flags))

script_sources = tests/unit/script.c tests/unit/script.h
pages_sources = tests/unit/pages.c tests/unit/pages.h
check_PROGRAMS += tests/unit/test-assembler tests/unit/test-graph-text tests/unit/test-merger \
	tests/bench/graph-decode
tests_unit_test_assembler_SOURCES = tests/unit/test-assembler.c $(script_sources)
tests_unit_test_graph_text_SOURCES = tests/unit/test-graph-text.c $(script_sources)
tests_unit_test_merger_SOURCES = tests/unit/test-merger.c $(script_sources) $(pages_sources)
tests_bench_graph_decode_SOURCES = tests/bench/graph-decode.c $(pages_sources)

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

# These link with the model alone, which shows that the screens need no kernel.
check_LIBRARIES = libstage.a
libstage_a_SOURCES = \
	tests/screens/sample.c \
	tests/screens/sample.h \
	tests/screens/stage.c \
	tests/screens/stage.h
screen_libraries = libstage.a libui.a $(model_libraries)
check_PROGRAMS += tests/screens/test-frame tests/screens/test-graph tests/screens/test-latency
tests_screens_test_frame_LDADD = $(screen_libraries)
tests_screens_test_graph_LDADD = $(screen_libraries)
tests_screens_test_latency_LDADD = $(screen_libraries)
check_PROGRAMS += tests/screens/sweep
tests_screens_sweep_LDADD = $(screen_libraries)

check_PROGRAMS += tests/collect/test-collector

check_PROGRAMS += tests/screens/drive
tests_screens_drive_LDADD = $(GLIB_LIBS) -lvterm

EXTRA_DIST = bootstrap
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
