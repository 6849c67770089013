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
	src/model/call.c \
	src/model/catalog.c \
	src/model/condition.c \
	src/model/error.c \
	src/model/health.c \
	src/model/histogram.c \
	src/model/pair.c \
	src/model/pattern.c \
	src/model/settings.c \
	src/model/snapshot.c \
	src/model/spec.c \
	src/model/text.c \
	src/model/value.c \
	src/model/watch.c
libdecode_a_SOURCES =
libkernel_a_SOURCES = \
	src/kernel/command.c \
	src/kernel/events.c \
	src/kernel/functions.c \
	src/kernel/gate.c \
	src/kernel/kernel.c \
	src/kernel/link.c \
	src/kernel/symbols.c \
	src/kernel/tasks.c \
	src/kernel/types.c \
	src/kernel/user.c
libcollect_a_SOURCES = \
	src/collect/collector.c \
	src/collect/job.c \
	src/collect/jobs.c \
	src/collect/ledger.c \
	src/collect/survey.c \
	src/collect/watch_cause.c \
	src/collect/watch_hooks.c \
	src/collect/watch_keys.c \
	src/collect/watch_labels.c \
	src/collect/watch_pairs.c \
	src/collect/watch_plan.c \
	src/collect/watch_source.c \
	src/collect/watch_tally.c
libexport_a_SOURCES = src/export/latency_text.c
libui_a_SOURCES =

# bpf/NAME.bpf.c becomes <NAME.skel.h>.
skeletons = skeletons/follow.skel.h skeletons/tasks.skel.h skeletons/watch.skel.h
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

EXTRA_DIST = bootstrap

include $(srcdir)/src/graph.mk
include $(srcdir)/src/files.mk
include $(srcdir)/ui/ui.mk
