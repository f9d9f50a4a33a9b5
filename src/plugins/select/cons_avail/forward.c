/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The entry points that go straight to cons_tres. Client commands call some of
 * them even under another SelectType, where cons_tres need not be installed.
 */

#include "slurm/cons_tres.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define AS_FORWARDER(type, name, parameters, arguments, failure)            \
	extern type select_p_##name parameters                              \
	{                                                                   \
		return cons_tres.name ? cons_tres.name arguments : failure; \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

FORWARDED_ENTRY_POINTS(AS_FORWARDER)
