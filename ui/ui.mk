libmodel_a_SOURCES += src/model/contrast.c
libui_a_SOURCES += \
	ui/actions.c \
	ui/actions.h \
	ui/display.h \
	ui/finder.c \
	ui/finder.h \
	ui/frame.c \
	ui/loop.c \
	ui/navigate.c \
	ui/preferences.c \
	ui/preferences.h \
	ui/request.c \
	ui/save.c \
	ui/screen.h \
	ui/spelling.h \
	ui/state.h \
	ui/terminal.c \
	ui/ui.c \
	ui/ui.h \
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
	ui/views/views.h \
	ui/views/waits.c \
	ui/widgets/canvas.c \
	ui/widgets/canvas.h \
	ui/widgets/editor.c \
	ui/widgets/editor.h \
	ui/widgets/meter.c \
	ui/widgets/meter.h \
	ui/widgets/sheet.c \
	ui/widgets/sheet.h \
	ui/widgets/sheet_draw.c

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

check_PROGRAMS += tests/screens/drive
tests_screens_drive_LDADD = $(GLIB_LIBS) $(VTERM_LIBS)
EXTRA_DIST += tests/screens/test-terminal.sh tests/bench/screens
