/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Saving jobs so that plain cons_tres can read them. */

#include <arpa/inet.h>
#include <string.h>

#include "slurm/saved_state.h"

/* A state file starts with this string, after its length. No message does. */
#define STATE_HEADER "\0\0\0\x11PROTOCOL_VERSION"

extern void saved_state_name_cons_tres(buf_t *buffer)
{
	const uint32_t ours = htonl(CONS_AVAIL_PLUGIN_ID);
	const uint32_t theirs = htonl(SELECT_PLUGIN_CONS_TRES);
	char *start = get_buf_data(buffer), *id;

	if ((get_buf_offset(buffer) < (sizeof(STATE_HEADER) + sizeof(ours))) ||
	    (memcmp(start, STATE_HEADER, sizeof(STATE_HEADER)) != 0))
		return;
	id = start + get_buf_offset(buffer) - sizeof(ours);
	if (!memcmp(id, &ours, sizeof(ours)))
		memcpy(id, &theirs, sizeof(theirs));
}
