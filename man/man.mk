# The manual and the completion, filled in from the program's own tables. That runs a program, so a
# cross build makes just `fntop`, and takes these from a native one.
noinst_PROGRAMS = man/fill
man_fill_LDADD = libui.a libexport.a libkernel.a $(model_libraries)

man_MANS = man/fntop.1 man/fntop-settings.5
dist_man_MANS = man/fntop-snapshot.5
completiondir = $(datadir)/bash-completion/completions
completion_DATA = completion/fntop

filled = $(man_MANS) $(completion_DATA)
$(filled): %: $(srcdir)/%.in man/fill$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && man/fill $< >$@.tmp && mv $@.tmp $@
CLEANFILES += $(filled)
EXTRA_DIST += man/fntop.1.in man/fntop-settings.5.in completion/fntop.in
