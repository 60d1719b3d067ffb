#!/bin/sh
# The messages and the user who owns them stay, even on a purge.
set -e

if [ -d /run/systemd/system ]; then
	systemctl daemon-reload
fi
if [ "$1" = remove ] || [ "$1" = 0 ]; then
	echo "The messages in /var/lib/smsgw are kept."
fi
