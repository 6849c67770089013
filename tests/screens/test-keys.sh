#!/bin/bash
# The table of actions reaches the manual, with the characters that roff would swallow.
groff -man -Tascii -P-cbou -rLL=200n "$G_TEST_BUILDDIR/man/fntop.1" |
	grep -qE '^ +\\ F4 +Filter the rows as you type\.$' || printf 'not '
echo 'ok - manual has the keys'
